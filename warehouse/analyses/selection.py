"""Selecting a panel, with the nested estimate that says how good the selection is."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from panelhouse import names
from panelhouse.analyses.job import Job, pool_features
from panelhouse.analyses.panel_rows import Choosers, Definition, find_features
from panelhouse.analysis.estimates import nested as nesting
from panelhouse.analysis.estimates.baselines import random_pools as against_random_pools
from panelhouse.analysis.estimates.permutation import permutation_test
from panelhouse.analysis.estimates.transfer import leave_one_cohort_out
from panelhouse.analysis.pipeline import selection as selecting
from panelhouse.errors import WarehouseError, one_of
from panelhouse.names import Texts, as_list
from panelhouse.results.estimate_rows import EstimateWriter
from panelhouse.results.objects import Panel
from panelhouse.results.reading import panel as read_back
from panelhouse.results.search_rows import add_search, add_test
from panelhouse.store import Store


def select(
    store: Store,
    cohort: str,
    *,
    name: str,
    method: str = "auto",
    pool: str | None = None,
    max_size: int | None = None,
    force: Texts = (),
    pooled_with: Texts = (),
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
    run, writer = job.run, EstimateWriter(job.run, name, specificity, prevalence)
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
        forced = find_features(connection, job.cohorts[cohort], force, run.messages)
    with job.computing():
        adjusts_batches = bool(pooled_with) if adjust_batches is None else adjust_batches
        training = job.training([cohort, *pooled_with], adjusts_batches=adjusts_batches)
        shared: dict[str, Any] = {"adjustment": training.adjustment, "seed": seed}
        kept = np.arange(len(training.cohort.feature_ids))
        data = training.cohort
        if allowed is not None:
            kept = np.flatnonzero(np.isin(data.feature_ids, [*allowed, *forced]))
            data = data.columns(kept)
        chosen = replace(chosen, forced=np.searchsorted(kept, training.columns(forced)).tolist())
        selection = selecting.select(data, chosen, **shared)
        stability, is_confounded = None, False
        if nested:
            estimated = nesting.nested(data, chosen, folds=folds, repeats=repeats, **shared)
            stability, is_confounded = estimated.stability.index, estimated.is_confounded
            _add_nested(writer, estimated)
        if selection.search is not None:
            writer.add(selection.search, is_confounded=is_confounded)
        add_search(run, data, selection)
        if pooled_with or leave_out_strata:
            for transfer in leave_one_cohort_out(data, chosen, **shared):
                writer.add_transfer(transfer, prefix=f"Leaving out {transfer.frozen.stratum}")
        tested: dict[str, Any] = {
            "panel": name,
            "cohort": data.name,
            "classifier": chosen.classifier,
            "statistic": "auc",
        }
        if permutations:
            test = permutation_test(data, chosen, permutations=permutations, **shared)
            add_test(run, test.observed, test.null, test.p_value, test="permutation", **tested)
            run.messages.append(f"Permutation test: p = {test.p_value:.3g} after {len(test.null)} shuffles.")
        if random_pools:
            place = against_random_pools(training.cohort, kept, chosen, pools=random_pools, **shared)
            add_test(run, place.observed, place.random, place.p_value, test="random_pools", other=pool, **tested)
            run.messages.append(f"The pool ranks {place.rank} of {random_pools + 1} beside random pools of its size.")
    Definition(
        name,
        cohort,
        chosen.name,
        data.feature_ids[selection.panel].tolist(),
        classifier=chosen.classifier,
        model_settings=None if isinstance(selection.classifier, str) else json.dumps(selection.classifier.get_params()),
        pooled_with=pooled_with,
        pool=pool,
        adjusts_batches=adjusts_batches,
        choosers=[Choosers(p.name, p.dataset, sorted(p.included.sample_ids.tolist())) for p in training.parts],
    ).add_to(run, job.cohorts[cohort].genes, stability_index=stability)
    job.save()
    return read_back(store, name)


def _method(name: str, max_size: int | None, options: Mapping[str, Any]) -> selecting.Method:
    given = {option: value for option, value in options.items() if value is not None}
    if given and name != "abk":
        raise WarehouseError(f"--{next(iter(given)).replace('_', '-')} belongs to --method abk, not to {name}.")
    return selecting.Method(name, max_size, options=given)


def _add_nested(writer: EstimateWriter, estimated: nesting.Nested) -> None:
    stability = estimated.stability
    writer.run.messages.insert(0, estimated.headline)
    if not np.isnan(stability.index):
        writer.run.messages.append(f"Stability of the choice across folds: {stability.index:.2f} (1 is identical).")
    writer.run.add("selection_frequencies", {"feature_id": stability.feature_id, "frequency": stability.frequency})
    for estimate in (estimated.estimate, estimated.uncorrected, estimated.covariates_only):
        if estimate is not None:
            writer.add(estimate, is_confounded=estimated.is_confounded)
