from itertools import combinations, product

import numpy as np
import pytest

from panelhouse.analysis.abk import programme, stages
from panelhouse.analysis.abk.errors import InfeasibleRequestError
from panelhouse.analysis.abk.pairs import Pairs
from panelhouse.analysis.abk.programme import Programme
from panelhouse.analysis.abk.stages import StagedSearch


def random_problem(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(6, 15), rng.integers(7, 13)
    bins = rng.integers(0, rng.integers(2, 4, p), (n, p)).astype(np.int16)
    is_case = np.arange(n) % 2 == 0
    bins[:, :3] = np.where(rng.random((n, 3)) < 0.8, is_case[:, None], bins[:, :3])
    bins[2], bins[:, -1] = bins[0], bins[:, -2]
    request = (rng.choice([None, None, 1, 2]), rng.choice([None, None, 0, 1]), rng.choice([None, 4, 6]))
    return bins, is_case, np.arange(p) == rng.integers(3 * p), request


def brute_force(bins, is_case, forced, alpha, beta, max_size):
    """Alpha, k, beta and cover, and the tied sets, from the definition; None if there is no set."""
    pairs = list(combinations(range(len(bins)), 2))
    within = np.array([is_case[i] == is_case[j] for i, j in pairs])
    covers = np.array([bins[i] == bins[j] for i, j in pairs]) == within[:, None]
    sets = np.array(list(product([0, 1], repeat=bins.shape[1])))
    counts, sizes = sets @ covers.T, sets.sum(axis=1)
    alphas, betas = counts[:, ~within & covers.any(axis=1)].min(axis=1), counts[:, within].min(axis=1)
    is_left = sets[:, forced].all(axis=1) & (sizes <= (max_size or 99))
    is_left &= (alphas >= (alpha or 1)) & (betas >= (beta or 0))
    if not is_left.any():
        return None
    alpha = alpha or alphas[is_left].max()
    is_left &= alphas >= alpha
    k = sizes[is_left].min()
    is_left &= sizes == k
    beta = betas[is_left].max() if beta is None else beta
    is_left &= betas >= beta
    return [alpha, k, beta, counts[is_left].sum(axis=1).max()], {tuple(each) for each in sets[is_left]}


def new_search(bins, is_case, forced, effort=1):
    return StagedSearch(Programme(Pairs.of(bins, is_case), effort=effort, time_limit=60), forced, n_uncut=0)


@pytest.fixture(params=["as shipped", "no heuristic, and few pairs and features at a time"])
def _solver(request, monkeypatch):
    if request.param != "as shipped":
        monkeypatch.setattr(stages, "neighbours", lambda *_, **__: [])
        monkeypatch.setattr(
            stages, "repair", lambda _, start, forced, alpha, beta, size: start | True if size == len(start) else None
        )
        monkeypatch.setattr(programme, "_NEW_PAIRS", 3)
        monkeypatch.setattr(programme, "_NEW_FEATURES", 1)


@pytest.mark.usefixtures("_solver")
@pytest.mark.parametrize("seed", range(40))
def test_the_stages_and_ties_equal_brute_force(seed):
    bins, is_case, forced, request = random_problem(seed)
    expected, search = brute_force(bins, is_case, forced, *request), new_search(bins, is_case, forced)
    if expected is None:
        with pytest.raises(InfeasibleRequestError):
            search.solve(*request)
        return
    (values, sets), (best, reached) = expected, search.solve(*request)
    assert [stage.value for stage in reached] == [stage.bound for stage in reached] == values
    ties, is_complete = search.ties(best, values[0], values[2], limit=5)
    assert {tuple(each) for each in ties} <= sets
    assert (len(ties), is_complete) == (min(len(sets), 5), len(sets) < 5)


@pytest.mark.parametrize("seed", range(30))
def test_without_work_the_set_is_feasible_and_the_bounds_hold(seed):
    bins, is_case, forced, _ = random_problem(seed)
    best, (alpha, k, beta, cover) = new_search(bins, is_case, forced, effort=1e-9).solve(None, None, None)
    levels = Pairs.of(bins, is_case).levels(best)
    assert levels[0] == alpha.value
    assert levels[1] >= beta.value
    (_, least_k, most_beta, most_cover), _ = brute_force(bins, is_case, forced, None, None, None)
    assert k.bound <= least_k <= k.value == best.sum()
    assert k.value > least_k or beta.value <= most_beta <= beta.bound
    assert (k.value, beta.value) != (least_k, most_beta) or cover.value <= most_cover <= cover.bound
