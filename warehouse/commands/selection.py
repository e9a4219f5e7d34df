"""Selecting a panel, with the nested estimate that says how good the selection is."""

import json
import time
from collections.abc import Mapping
from typing import Any

from panelhouse import names
from panelhouse.analysis.pipeline import selection as selecting
from panelhouse.analysis.tasks import task_slots
from panelhouse.commands.discovery import Discovery
from panelhouse.commands.job import Job, pool_features
from panelhouse.commands.panel_rows import Choosers, PanelDefinition, find_features
from panelhouse.errors import WarehouseError, one_of
from panelhouse.names import OneOrMany, as_list
from panelhouse.results.estimate_rows import EstimateWriter
from panelhouse.results.objects import Panel
from panelhouse.results.reading import panel as read_back
from panelhouse.store import Store

LONG_MINUTES = 10


def select(
    store: Store,
    cohort: str,
    *,
    name: str,
    method: str = "auto",
    pool: str | None = None,
    max_size: int | None = None,
    force: OneOrMany = (),
    pooled_with: OneOrMany = (),
    adjust_batches: bool | None = None,
    alpha: int | None = None,
    beta: int | None = None,
    time_limit: float | None = None,
    nested: bool = True,
    folds: int = 5,
    repeats: int = 3,
    leave_out_strata: bool = False,
    permutations: int = 0,
    random_pools: int = 0,
    specificity: float = 0.9,
    prevalence: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: str | None = None,
    reuse: bool = False,
) -> Panel:
    """Select a panel with `method` (auto, svmfs, svmtfs or abk), and estimate it by nested cross-validation.

    `force` names features or genes that must be in it. `pooled_with` adds cohorts to discover on; each is then
    a batch that is adjusted for, and is also left out in turn. `permutations` repeats all of it on shuffled
    labels, and `random_pools` on random pools of the size of `pool`. `reuse` returns an identical earlier run.
    """
    force, pooled_with = as_list(force), as_list(pooled_with)
    job = Job("select", locals())
    names.check_new("panel", name)
    writer = EstimateWriter(job.run, name, specificity, prevalence)
    options = {"alpha": alpha, "beta": beta, "time_limit": time_limit}
    chosen = _method(one_of("method", method, selecting.METHODS), max_size, options)
    if random_pools and not pool:
        raise WarehouseError("--random-pools compares a pool with random ones. Give --pool too.")
    with job.reading() as connection:
        job.use(connection, "cohort", cohort, *pooled_with)
        job.use(connection, "pool", pool)
        if job.read_or_reuse(connection):
            return read_back(store, name)
        allowed = pool_features(connection, pool, cohort) if pool else None
        forced = find_features(connection, job.cohorts[cohort], force, job.run.messages)
    with job.computing():
        adjusts_batches = bool(pooled_with) if adjust_batches is None else adjust_batches
        training = job.training([cohort, *pooled_with], adjusts_batches=adjusts_batches)
        discovery = Discovery.of(training, chosen, allowed=allowed, forced=forced, writer=writer, seed=seed)
        repetitions = [
            *([discovery.nested(folds, repeats)] if nested else []),
            *([discovery.leaving_out()] if pooled_with or leave_out_strata else []),
            *([discovery.permutations(permutations)] if permutations else []),
            *([discovery.random_pools(random_pools, str(pool))] if random_pools else []),
        ]
        started = time.perf_counter()
        selection = discovery.select()
        _forecast(store, time.perf_counter() - started, sum(each.selections for each in repetitions))
        for repetition in repetitions:
            repetition.run()
        discovery.add_search(selection)
    PanelDefinition(
        name,
        cohort,
        chosen.name,
        discovery.cohort.feature_ids[selection.panel].tolist(),
        classifier=chosen.classifier,
        model_settings=None if isinstance(selection.classifier, str) else json.dumps(selection.classifier.get_params()),
        pooled_with=pooled_with,
        pool=pool,
        adjusts_batches=adjusts_batches,
        choosers=[Choosers(p.name, p.dataset, sorted(p.included.sample_ids.tolist())) for p in training.parts],
    ).add_to(job.run, job.cohorts[cohort].genes, stability_index=discovery.stability_index)
    job.save()
    return read_back(store, name)


def _method(name: str, max_size: int | None, options: Mapping[str, Any]) -> selecting.Method:
    given = {option: value for option, value in options.items() if value is not None}
    if given and name != "abk":
        raise WarehouseError(f"--{next(iter(given)).replace('_', '-')} belongs to --method abk, not to {name}.")
    return selecting.Method(name, max_size, options=given)


def _forecast(store: Store, seconds: float, selections: int) -> None:
    """The progress bars know one stage at a time, and only once its first task is done."""
    if (minutes := seconds * selections / task_slots() / 60) >= LONG_MINUTES:
        store.terminal.say(
            f"The selection took {seconds:.0f} seconds and is repeated up to {selections:,} times, which may take "
            f"{minutes:,.0f} minutes. --pool, --max-size and fewer repeats or permutations shorten it."
        )
