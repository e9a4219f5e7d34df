"""Selecting a panel, with the nested estimate that says how good the selection is."""

import json
from contextlib import suppress
from functools import partial

from panelhouse import names
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.cuts import Cut
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.baselines import draw_pools
from panelhouse.analysis.estimates.discovery import Checks, Discovery, discover
from panelhouse.analysis.estimates.next_cohort import NextCohortResult
from panelhouse.analysis.estimates.notes import NestedResult
from panelhouse.analysis.estimates.selection import Procedure, Selection
from panelhouse.analysis.methods import make_method
from panelhouse.analysis.models.model import for_classifier
from panelhouse.analysis.steps import STEPS
from panelhouse.analysis.tasks import task_slots
from panelhouse.analysis.vocabulary import OwnClassifier, Test
from panelhouse.commands.choices import add_choice
from panelhouse.commands.job import Job, pool_columns, pool_features
from panelhouse.commands.panel_rows import Choosers, PanelDefinition, find_features
from panelhouse.commands.training import training_set
from panelhouse.errors import WarehouseError
from panelhouse.options.panels import SelectOptions
from panelhouse.results.equation_rows import add_equation
from panelhouse.results.estimate_rows import EstimateWriter
from panelhouse.results.objects import Panel
from panelhouse.results.reading import read_panel
from panelhouse.results.search_rows import add_search, add_test
from panelhouse.results.step_rows import add_steps
from panelhouse.store import Store

LONG_MINUTES = 10


def select(store: Store, options: SelectOptions) -> Panel:
    """Select a panel, and estimate the selection by nested cross-validation.

    Each cohort of `pooled_with` becomes a batch that is allowed for, and is also left out in turn.

    Returns
    -------
    Panel
        The markers, with their estimates and the findings of the audit.

    Examples
    --------
    >>> panel = warehouse.select("discovery", name="small", max_size=2, repeats=1)
    >>> panel.features, panel.estimates[0].metrics["auc"]
    """
    job = Job(store, options)
    names.check_new("panel", options.name)
    writer = EstimateWriter(job.run, options.name, options.specificity, options.prevalence)
    method = make_method(options.method, options.max_size, options.for_method())
    cut = None if options.threshold is None else Cut.parse(options.threshold)
    added_steps = STEPS.added
    if added_steps:
        job.run.also_depends_on(added_steps=added_steps)
    if options.random_pools and not options.pool:
        raise WarehouseError("--random-pools compares a pool with random ones. Give --pool too.")
    with job.reading() as connection:
        job.use(connection, "cohort", options.cohort, *options.pooled_with)
        job.use(connection, "pool", options.pool)
        if job.read_or_reuse(connection):
            return read_panel(connection, options.name)
        allowed = pool_features(connection, options.pool, options.cohort) if options.pool else None
        forced = find_features(connection, job.cohorts[options.cohort], options.force, job.run.notes)

    with job.computing():
        adjusts_batches = bool(options.pooled_with) if options.adjust_batches is None else options.adjust_batches
        cohorts = [options.cohort, *options.pooled_with]
        training = training_set(job, cohorts, adjusts_batches=adjusts_batches, added_steps=added_steps, cut=cut)
        cohort = training.cohort
        pool = pool_columns(cohort, allowed)
        procedure = Procedure(method, training.recipe, training.columns(forced), pool, seed=options.seed)
        checks = Checks(
            nested=options.nested,
            folds=options.folds,
            repeats=options.repeats,
            leave_out_strata=options.leave_out_strata or bool(options.pooled_with),
            permutations=options.permutations,
            random_pools=options.random_pools,
        )
        found = discover(cohort, procedure, checks, partial(_forecast, store))
        _add_equation(writer, cohort, found.selection)

    _add_discovery(writer, cohort, procedure, found, options.pool)
    set_up = found.selection.search.classifier
    definition = PanelDefinition(
        options.name,
        options.cohort,
        method.name,
        cohort.feature_ids[found.selection.panel].tolist(),
        classifier=method.classifier,
        model_settings=None if set_up is None else json.dumps(set_up.get_params()),
        pooled_with=list(options.pooled_with),
        pool=options.pool,
        adjusts_batches=adjusts_batches,
        added_steps=added_steps,
        threshold=None if cut is None else str(cut),
        choosers=[Choosers(p.name, p.dataset, sorted(p.included.sample_ids.tolist())) for p in training.parts],
    )
    definition.add_to(
        job.run,
        job.cohorts[options.cohort].genes,
        stability_index=found.stability.index if found.stability else None,
        method_description=method.description,
        path_measure=method.path_measure,
        ranking_measure=method.ranking_measure,
    )
    add_choice(job, options.name, method.classifier, cohort, cohorts, found.estimates)
    with job.saved() as (_, connection):
        return read_panel(connection, options.name)


def _add_equation(writer: EstimateWriter, cohort: Cohort, selection: Selection) -> None:
    """Of the model that `export` would lock. A cohort may be too small to learn its threshold, and yet give a panel."""
    classifier = selection.procedure.method.classifier
    if classifier != OwnClassifier.SVM:
        with suppress(AnalysisError):
            model, markers = selection.model(seed=0)
            named = {"panel": writer.panel, "classifier": classifier, "train_cohort": cohort.name}
            add_equation(writer.run, model, markers.feature_ids.tolist(), **named)


def _add_discovery(
    writer: EstimateWriter, cohort: Cohort, procedure: Procedure, found: Discovery, pool: str | None
) -> None:
    run = writer.run
    n_headlines = max(1, sum(isinstance(note, NextCohortResult | NestedResult) for note in found.notes))
    run.notes = [*found.notes[:n_headlines], *run.notes, *found.notes[n_headlines:]]
    for estimate in found.estimates:
        writer.add(estimate)
    add_steps(
        run,
        cohort,
        for_classifier(procedure.recipe, procedure.classifier),
        has_set_aside=len(found.selection.set_aside) > 0,
    )
    add_search(run, cohort, procedure, found.selection)
    if found.stability:
        columns = {"feature_id": found.stability.feature_id, "frequency": found.stability.frequency}
        run.add("selection_frequencies", columns)
    if found.sizes:
        run.add("size_curves", vars(found.sizes), metric=cohort.outcome.main_metric)
    add = partial(
        add_test,
        run,
        panel=writer.panel,
        cohort=cohort.name,
        classifier=procedure.classifier,
        statistic=cohort.outcome.main_metric,
    )
    if found.permutations:
        add(found.permutations.observed, found.permutations.null, found.permutations.p_value, test=Test.PERMUTATION)
    if found.pools:
        size = len(draw_pools(cohort, procedure, pools=1)[0])
        add(
            found.pools.observed, found.pools.random, found.pools.p_value, test=Test.RANDOM_POOLS, other=pool, size=size
        )


def _forecast(store: Store, seconds: float, selections: int) -> None:
    """The progress bars know one stage at a time, and only once its first task is done."""
    minutes = seconds * selections / task_slots() / 60
    if minutes >= LONG_MINUTES:
        store.terminal.say(
            f"The selection took {seconds:.0f} seconds and is repeated up to {selections:,} times, which may take "
            f"{minutes:,.0f} minutes. --pool, --max-size and fewer repeats or permutations shorten it."
        )
