"""Three published ways to a frozen five-marker model. Each gets training cohorts, and returns a score cut at 0."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression

from benchmarks import auto_peers
from panelhouse.analysis.arrays import Bools, Floats

Labelled = tuple[Floats, Bools]
Scorer = Callable[[Floats], Floats]

SHORTLIST = 200
PAIRS = 3


def lasso(cohorts: Sequence[Labelled]) -> Scorer:
    """Five markers from the logistic lasso on cohort-centred values, refitted with the classes weighed equally."""
    centre = np.mean([values.mean(axis=0) for values, _ in cohorts], axis=0)
    values = np.vstack([values - values.mean(axis=0) for values, _ in cohorts])
    is_case = np.concatenate([is_case for _, is_case in cohorts])
    spread = np.where(values.std(axis=0) > 0, values.std(axis=0), np.inf)
    panel = auto_peers.lasso(values / spread, is_case, 0)
    model = LogisticRegression(class_weight="balanced").fit((values / spread)[:, panel], is_case)
    return lambda new: model.decision_function(((new - centre) / spread)[:, panel])


def top_scoring_pairs(cohorts: Sequence[Labelled]) -> Scorer:
    """k-TSP (Tan et al. 2005): votes of three disjoint pairs, among the features with the best rank tests."""
    ranks = rankdata(np.vstack([values for values, _ in cohorts]), axis=1)
    is_case = np.concatenate([is_case for _, is_case in cohorts])
    listed = np.argsort(-np.abs(aucs(ranks, is_case) - 0.5))[:SHORTLIST]
    gaps = ranks[:, listed, None] - ranks[:, None, listed]
    by_order, by_gap = (each[is_case].mean(axis=0) - each[~is_case].mean(axis=0) for each in (gaps > 0, gaps))
    worth, pairs = by_order + 1e-9 * by_gap, []
    for _ in range(PAIRS):
        pair = list(np.unravel_index(worth.argmax(), worth.shape))
        pairs.append(listed[pair])
        worth[pair, :] = worth[:, pair] = -np.inf
    higher, lower = np.transpose(pairs)
    return lambda new: (new[:, higher] > new[:, lower]).mean(axis=1) - 0.5


def meta_search(cohorts: Sequence[Labelled]) -> Scorer:
    """As MetaIntegrator (Haynes et al. 2017): up minus down markers, by a forward search on the cohorts' mean AUC."""
    sizes = [len(is_case) for _, is_case in cohorts]
    effects = np.average([_standard_difference(*cohort) for cohort in cohorts], axis=0, weights=sizes)
    listed = np.argsort(-np.abs(effects))[:SHORTLIST]
    is_up = effects > 0

    def signature(values: Floats, panel: list[int]) -> Floats:
        sides = ([each for each in panel if is_up[each] == side] for side in (True, False))
        up, down = (values[:, side].mean(axis=1) if side else 0.0 for side in sides)
        return np.asarray(up - down)

    panel: list[int] = []
    best = 0.0
    while len(panel) < auto_peers.SIZE:
        tried = [each for each in listed if each not in panel]
        by_cohort = [
            aucs(np.column_stack([signature(values, [*panel, each]) for each in tried]), is_case)
            for values, is_case in cohorts
        ]
        worth = np.average(by_cohort, axis=0, weights=sizes)
        if worth.max() <= best:
            break
        panel, best = [*panel, tried[worth.argmax()]], worth.max()
    cut = np.mean(
        [signature(values[rows], panel).mean() for values, is_case in cohorts for rows in (is_case, ~is_case)]
    )
    return lambda new: signature(new, panel) - cut


def aucs(scores: Floats, is_case: Bools) -> Floats:
    """Of each column."""
    return (rankdata(scores, axis=0)[is_case].mean(axis=0) - (is_case.sum() + 1) / 2) / (~is_case).sum()


def _standard_difference(values: Floats, is_case: Bools) -> Floats:
    cases, controls = values[is_case], values[~is_case]
    pooled = (len(cases) * cases.var(axis=0) + len(controls) * controls.var(axis=0)) / (len(values) - 2)
    return (cases.mean(axis=0) - controls.mean(axis=0)) / np.sqrt(np.where(pooled > 0, pooled, np.inf))


PEERS = {"Lasso": lasso, "k-TSP": top_scoring_pairs, "MetaIntegrator-style": meta_search}
