"""Selecting a panel, with the nested estimate that says how good the selection is."""

import json
import time

from panelhouse import names
from panelhouse.analysis.pipeline import selection as selecting
from panelhouse.analysis.tasks import task_slots
from panelhouse.commands.discovery import Discovery
from panelhouse.commands.job import Job, pool_features
from panelhouse.commands.panel_rows import Choosers, PanelDefinition, find_features
from panelhouse.errors import WarehouseError
from panelhouse.options.panels import SelectOptions
from panelhouse.results.estimate_rows import EstimateWriter
from panelhouse.results.objects import Panel
from panelhouse.results.reading import panel as read_back
from panelhouse.store import Store

LONG_MINUTES = 10


def select(store: Store, options: SelectOptions) -> Panel:
    """Select a panel with `method`, and estimate it by nested cross-validation.

    `force` names features or genes that must be in it. `pooled_with` adds cohorts to discover on; each is then
    a batch that is adjusted for, and is also left out in turn. `permutations` repeats all of it on shuffled
    labels, and `random_pools` on random pools of the size of `pool`. `reuse` returns an identical earlier run.
    """
    job = Job(store, options)
    names.check_new("panel", options.name)
    writer = EstimateWriter(job.run, options.name, options.specificity, options.prevalence)
    chosen = _method(options)
    if options.random_pools and not options.pool:
        raise WarehouseError("--random-pools compares a pool with random ones. Give --pool too.")
    with job.reading() as connection:
        job.use(connection, "cohort", options.cohort, *options.pooled_with)
        job.use(connection, "pool", options.pool)
        if job.read_or_reuse(connection):
            return read_back(store, options.name)
        allowed = pool_features(connection, options.pool, options.cohort) if options.pool else None
        forced = find_features(connection, job.cohorts[options.cohort], options.force, job.run.messages)
    with job.computing():
        adjusts_batches = bool(options.pooled_with) if options.adjust_batches is None else options.adjust_batches
        training = job.training([options.cohort, *options.pooled_with], adjusts_batches=adjusts_batches)
        discovery = Discovery.of(training, chosen, allowed=allowed, forced=forced, writer=writer, seed=options.seed)
        repetitions = [
            *([discovery.nested(options.folds, options.repeats)] if options.nested else []),
            *([discovery.leaving_out()] if options.pooled_with or options.leave_out_strata else []),
            *([discovery.permutations(options.permutations)] if options.permutations else []),
            *([discovery.random_pools(options.random_pools, str(options.pool))] if options.random_pools else []),
        ]
        started = time.perf_counter()
        selection = discovery.select()
        _forecast(store, time.perf_counter() - started, sum(each.selections for each in repetitions))
        for repetition in repetitions:
            repetition.run()
        discovery.add_search(selection)
    PanelDefinition(
        options.name,
        options.cohort,
        chosen.name,
        discovery.cohort.feature_ids[selection.panel].tolist(),
        classifier=chosen.classifier,
        model_settings=None if isinstance(selection.classifier, str) else json.dumps(selection.classifier.get_params()),
        pooled_with=list(options.pooled_with),
        pool=options.pool,
        adjusts_batches=adjusts_batches,
        choosers=[Choosers(p.name, p.dataset, sorted(p.included.sample_ids.tolist())) for p in training.parts],
    ).add_to(job.run, job.cohorts[options.cohort].genes, stability_index=discovery.stability_index)
    job.save()
    return read_back(store, options.name)


def _method(options: SelectOptions) -> selecting.Method:
    return selecting.Method(options.method, options.max_size, options=options.for_method())


def _forecast(store: Store, seconds: float, selections: int) -> None:
    """The progress bars know one stage at a time, and only once its first task is done."""
    if (minutes := seconds * selections / task_slots() / 60) >= LONG_MINUTES:
        store.terminal.say(
            f"The selection took {seconds:.0f} seconds and is repeated up to {selections:,} times, which may take "
            f"{minutes:,.0f} minutes. --pool, --max-size and fewer repeats or permutations shorten it."
        )
