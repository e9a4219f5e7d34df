"""All that `select` computes: a panel, and the estimates and tests that repeat its selection."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.baselines import Standing, draw_pools, random_pools
from panelhouse.analysis.estimates.confounding import confounding
from panelhouse.analysis.estimates.left_out import leave_one_cohort_out, strata_to_leave_out
from panelhouse.analysis.estimates.nested import TEST_FOLDS, Stability, nested, nested_folds
from panelhouse.analysis.estimates.next_cohort import after_leaving_out
from panelhouse.analysis.estimates.notes import (
    Aside,
    ChoiceStability,
    FeaturesSetAside,
    PermutationResult,
    PoolRank,
    PriceOfSize,
)
from panelhouse.analysis.estimates.permutation import PermutationTest, blocks_to_shuffle, permutation_test
from panelhouse.analysis.estimates.selection import Procedure, Selection, search_estimate, select
from panelhouse.analysis.estimates.sizes import SizeCurve
from panelhouse.analysis.estimates.summary import marked
from panelhouse.analysis.metrics.results import Estimate
from panelhouse.analysis.notes import Note


@dataclass(frozen=True)
class Checks:
    """Which repetitions of the selection to run. A count of 0 leaves its test out."""

    nested: bool = True
    folds: int = 5
    repeats: int = 3
    leave_out_strata: bool = False
    permutations: int = 0
    random_pools: int = 0


@dataclass(frozen=True)
class Discovery:
    """The most telling of `estimates` and of `notes` come first."""

    selection: Selection
    estimates: list[Estimate]
    notes: list[Note]
    stability: Stability | None
    sizes: SizeCurve | None
    permutations: PermutationTest | None
    pools: Standing | None


def discover(
    cohort: Cohort, procedure: Procedure, checks: Checks, forecast: Callable[[float, int], None] | None = None
) -> Discovery:
    """`forecast` is told the seconds that the selection took, and how often it may yet be repeated."""
    n_selections = _count_selections(cohort, procedure, checks)
    started = time.perf_counter()
    selection = select(cohort, procedure)
    if forecast:
        forecast(time.perf_counter() - started, n_selections)

    found = nested(cohort, procedure, folds=checks.folds, repeats=checks.repeats) if checks.nested else None
    confounded = found.result.confounded if found else confounding(cohort, seed=procedure.seed)
    is_confounded = confounded is not None
    estimates: list[Estimate] = []
    notes: list[Note] = []
    if found:
        estimates += [marked(estimate, is_confounded=is_confounded) for estimate in found.estimates]
        notes.append(found.result)
        if found.sizes:
            *values, of_all = found.sizes.value.tolist()
            *counts, n_features = found.sizes.size
            notes.append(PriceOfSize(found.result.metric, tuple(counts), tuple(values), n_features, of_all))
        if not np.isnan(found.stability.index):
            notes.append(ChoiceStability(found.stability.index))
    elif confounded:
        notes.append(confounded)

    for moved in leave_one_cohort_out(cohort, procedure) if checks.leave_out_strata else ():
        warning = confounding(cohort.columns([]).stratum(str(moved.frozen.stratum)), seed=procedure.seed)
        estimates += [marked(estimate, is_confounded=warning is not None) for estimate in moved.estimates]
        notes += [moved.result, *map(Aside, moved.estimates[-1].notes), *filter(None, [warning])]
    if checks.leave_out_strata:
        summary, note = after_leaving_out(cohort, estimates)
        estimates.insert(0, summary)
        notes.insert(0, note)

    shuffles = pools = None
    if checks.permutations:
        shuffles = permutation_test(cohort, procedure, permutations=checks.permutations)
        notes.append(PermutationResult(shuffles.p_value, len(shuffles.null), is_confounded))
    if checks.random_pools:
        pools = random_pools(cohort, procedure, pools=checks.random_pools)
        notes.append(PoolRank(pools.rank, checks.random_pools + 1))

    own_score = search_estimate(cohort, procedure, selection.search)
    if own_score:
        estimates.append(marked(own_score, is_confounded=is_confounded))
    if len(selection.set_aside):
        notes.append(FeaturesSetAside(len(selection.set_aside)))
    notes += selection.search.notes
    stability, sizes = (found.stability, found.sizes) if found else (None, None)
    return Discovery(selection, estimates, notes, stability, sizes, shuffles, pools)


def _count_selections(cohort: Cohort, procedure: Procedure, checks: Checks) -> int:
    """It also makes each check's own refusals, so that none comes after hours of work."""
    count = 0
    if checks.nested:
        splits = nested_folds(cohort, folds=checks.folds, repeats=checks.repeats, seed=procedure.seed)
        count += len(splits.fold) * (2 if procedure.recipe.corrects(cohort) else 1)
    if checks.leave_out_strata:
        count += len(strata_to_leave_out(cohort))
    if checks.permutations:
        blocks_to_shuffle(cohort, checks.permutations)
        count += TEST_FOLDS * (checks.permutations + 1)
    if checks.random_pools:
        count += TEST_FOLDS * len(draw_pools(cohort, procedure, pools=checks.random_pools))
    return count
