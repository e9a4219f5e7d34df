"""The AUC of the best of several panels, allowing for its having been chosen.

This is the bootstrap bias correction of Tsamardinos, Greasidou and Borboudakis (2018). The stored predictions are
resampled by subject; the best panel is chosen on those who are drawn, and scored on those who are not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints, Texts
from panelhouse.analysis.estimates.notes import Ranged
from panelhouse.analysis.metrics.intervals import resampled_auc_interval
from panelhouse.analysis.splits import seeded
from panelhouse.analysis.vocabulary import Protocol

DRAWS = 1000


@dataclass(frozen=True)
class Tried:
    """One panel's predictions of samples that had no part in it. `model` numbers the folds of all repeats."""

    model: Ints
    sample_id: Texts
    is_case: Bools
    score: Floats


@dataclass(frozen=True)
class Choice:
    """`best` is the position of the panel with the highest AUC, which is `apparent`."""

    best: int
    apparent: float
    corrected: Ranged


def best_of(
    tried: Sequence[Tried], subjects: Mapping[str, str], *, protocol: Protocol = Protocol.NESTED, seed: int = 0
) -> Choice | None:
    """None if the samples are too few to leave out both classes. A sample that `subjects` lacks is its own."""
    owners = [[subjects.get(sample, sample) for sample in each.sample_id.tolist()] for each in tried]
    people = np.unique(np.concatenate(owners))
    drawn = seeded(seed, 2).multinomial(len(people), np.full(len(people), 1 / len(people)), size=DRAWS)
    weights = np.vstack([np.ones(len(people)), drawn, drawn == 0])
    aucs = np.array(
        [weighted_aucs(each, weights, np.searchsorted(people, own)) for each, own in zip(tried, owners, strict=True)]
    )
    apparent, inside, outside = aucs[:, 0], aucs[:, 1 : DRAWS + 1], aucs[:, DRAWS + 1 :]
    of_chosen = outside[np.nan_to_num(inside).argmax(axis=0), np.arange(DRAWS)]
    of_chosen = of_chosen[~np.isnan(of_chosen)]
    if len(of_chosen) < DRAWS / 2:
        return None
    best = int(np.nanargmax(apparent))
    low, high = np.quantile(of_chosen, [0.025, 0.975]).tolist()
    value = float(min(of_chosen.mean(), apparent[best]))
    if not protocol.is_frozen:
        # The bootstrap refits nothing, so it misses what training adds to the variance.
        own, is_case = np.array(owners[best]), tried[best].is_case
        limits = resampled_auc_interval(value, len(set(own[is_case])), len(set(own[~is_case])), protocol)
        low, high = min(low, limits[0]), max(high, limits[1])
    return Choice(best, float(apparent[best]), (value, low, high))


def weighted_aucs(tried: Tried, weights: Floats, person: Ints) -> Floats:
    """For each row of `weights`, which has a column for each person, the mean AUC of the models that have one."""
    total, count = np.zeros(len(weights)), np.zeros(len(weights))
    order = np.argsort(tried.score, kind="stable")
    for model in np.unique(tried.model):
        rows = order[tried.model[order] == model]
        cases, controls = rows[tried.is_case[rows]], rows[~tried.is_case[rows]]
        below = np.pad(weights[:, person[controls]].cumsum(axis=1), ((0, 0), (1, 0)))
        lower = np.searchsorted(tried.score[controls], tried.score[cases], "left")
        upper = np.searchsorted(tried.score[controls], tried.score[cases], "right")
        of_cases = weights[:, person[cases]]
        wins = (of_cases * (below[:, lower] + below[:, upper])).sum(axis=1) / 2
        pairs = of_cases.sum(axis=1) * below[:, -1]
        total += wins / np.maximum(pairs, 1)
        count += pairs > 0
    return total / np.where(count > 0, count, np.nan)
