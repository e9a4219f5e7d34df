"""Meta-analysis of several cohorts."""

from collections.abc import Sequence

import numpy as np

from panelhouse import names
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.effects import MIN_PER_CLASS
from panelhouse.analysis.meta import Contribution, contribution, meta_analysis
from panelhouse.commands.job import Job
from panelhouse.commands.shared_markers import shared_markers
from panelhouse.commands.training import linked, related
from panelhouse.errors import WarehouseError, listed
from panelhouse.notes import CountedOnce
from panelhouse.options.markers import MetaOptions
from panelhouse.results.rankings import Ranking, read_meta
from panelhouse.results.runs import Run
from panelhouse.results.step_rows import add_observation_steps
from panelhouse.store import Store


def meta(store: Store, options: MetaOptions) -> Ranking:
    """Estimate each gene's effect in each cohort, and summarise the effects by a random-effects model.

    Returns
    -------
    Ranking
        The top ten markers. The tables `meta_effects` and `meta_statistics` have all.

    Examples
    --------
    >>> warehouse.meta("both", ["discovery", "replication"]).top.rows
    """
    names.check_new("meta-analysis", options.name)
    if len(options.cohorts) < 2:
        raise WarehouseError(
            "A meta-analysis needs two or more different cohorts. Give its name, and then the cohorts."
        )
    job = Job(store, options)
    with job.reading() as connection:
        job.use(connection, "cohort", *options.cohorts)
        earlier = job.read_or_reuse(connection)
    if earlier:
        return read_meta(store, options.name)

    with job.computing():
        cohorts = _independent(job, options.cohorts)
        stored = [job.cohorts[cohort.name] for cohort in cohorts]
        parts = list(map(contribution, cohorts, (each.recipe for each in stored), shared_markers(stored)))
        summary, result = meta_analysis(parts)

    run = job.run
    run.notes.insert(0, result)
    run.add("meta_analyses", meta=options.name, cohorts=list(result.cohorts), outcome=result.outcome)
    run.add("meta_statistics", vars(summary))
    for part in parts:
        _add_effects(run, part)
    for cohort in cohorts:
        add_observation_steps(run, cohort, job.cohorts[cohort.name].recipe)
    job.save()
    return read_meta(store, options.name)


def _independent(job: Job, cohorts: Sequence[str]) -> list[Cohort]:
    """The cohorts, in their order, each without the subjects that a larger one has."""
    kept: dict[str, Cohort] = {}
    for name in sorted(cohorts, key=lambda name: (-len(job.cohorts[name].included), name)):
        stored = job.cohorts[name]
        cohort = linked(job, stored)
        cohort.require(MIN_PER_CLASS, "A meta-analysis")
        repeats = {
            other: related(job, other, job.cohorts[other].dataset, larger.sample_ids.tolist(), stored)
            & set(cohort.sample_ids.tolist())
            for other, larger in kept.items()
        }
        is_repeat = np.isin(cohort.sample_ids, list(set().union(*repeats.values())))
        rest = cohort.rows(~is_repeat) if is_repeat.any() else cohort
        is_kept = min(rest.count_subjects()) >= MIN_PER_CLASS
        if is_repeat.any():
            sharing = tuple(other for other, samples in repeats.items() if samples)
            job.run.notes.append(CountedOnce(name, int(is_repeat.sum()), sharing, is_kept))
        if is_kept:
            kept[name] = rest
    if len(kept) < 2:
        raise WarehouseError(
            f"{listed(cohorts)} share their donors, so they are one cohort and there is nothing to summarise. "
            "Add an independent cohort, or use 'panelhouse differential' on each."
        )
    return [kept[name] for name in cohorts if name in kept]


def _add_effects(run: Run, part: Contribution) -> None:
    counts = {"n_subjects": sum(part.n_subjects)}
    is_case = part.outcome.columns().get("is_case")
    if is_case is not None:
        counts |= {"n_cases": is_case.sum(), "n_controls": (~is_case).sum()}
    adjusted_for = list(part.adjusted_for)
    run.add("meta_cohorts", cohort=part.cohort, **counts, adjusted_for=adjusted_for)
    rows = np.flatnonzero(~np.isnan(part.effects.size))
    columns = {
        "marker": part.markers[rows],
        "effect_size": part.effects.size[rows],
        "se": np.sqrt(part.effects.variance[rows]),
        "n_subjects": part.effects.n_subjects[rows],
        "feature_ids": [part.features[row] for row in rows],
    }
    run.add("meta_effects", columns, cohort=part.cohort)
