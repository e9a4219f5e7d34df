"""The AUC of the best of several panels, allowing for its having been chosen.

This is the bootstrap bias correction of Tsamardinos, Greasidou and Borboudakis (2018). The stored predictions are
resampled by subject; the best panel is chosen on those who are drawn, and scored on those who are not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Bools, Floats, Ints, Texts
from panelhouse.analysis.blocks import split_batches
from panelhouse.analysis.metrics.intervals import resampled_auc_interval
from panelhouse.analysis.metrics.results import Ranged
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


class Ranked(NamedTuple):
    """The same predictions in the order of their models and scores, with each one's person as a number."""

    model: Ints
    score: Floats
    is_case: Bools
    person: Ints

    @classmethod
    def of(cls, tried: Tried, person: Ints) -> Self:
        order = np.lexsort([tried.score, tried.model])
        return cls(tried.model[order].astype(np.intp), tried.score[order], tried.is_case[order], person[order])

    def aucs(self, weights: Floats) -> Floats:
        """For each row of `weights`, which has a column for each person, the mean AUC of the models that have one."""
        return _weighted_aucs(*self, np.array(weights.T, dtype=np.float64, order="C"))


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
    ranked = [Ranked.of(each, np.searchsorted(people, own)) for each, own in zip(tried, owners, strict=True)]
    apparent = np.array([each.aucs(np.ones((1, len(people))))[0] for each in ranked])
    inside, outside = np.empty((2, len(tried), DRAWS))
    generator, chances = seeded(seed, 2), np.full(len(people), 1 / len(people))
    for some in split_batches(DRAWS, 4 * len(people)):
        drawn = generator.multinomial(len(people), chances, size=len(range(DRAWS)[some]))
        both = np.array([each.aucs(np.vstack([drawn, drawn == 0])) for each in ranked])
        inside[:, some], outside[:, some] = np.hsplit(both, 2)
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


@njit(cache=True, nogil=True)
def _weighted_aucs(model: Ints, score: Floats, is_case: Bools, person: Ints, weights: Floats) -> Floats:
    """`weights` is people by draws. A case wins against the controls below it, and half against those that it ties."""
    n_draws, last = weights.shape[1], len(score) - 1
    total, count = np.zeros(n_draws), np.zeros(n_draws)
    wins, cases, below = np.zeros(n_draws), np.zeros(n_draws), np.zeros(n_draws)
    tied_cases, tied_controls = np.zeros(n_draws), np.zeros(n_draws)
    for row in range(len(score)):
        tied = tied_cases if is_case[row] else tied_controls
        for draw in range(n_draws):
            tied[draw] += weights[person[row], draw]
        ends_model = row == last or model[row + 1] != model[row]
        for draw in range(n_draws if ends_model or score[row + 1] != score[row] else 0):
            wins[draw] += tied_cases[draw] * (below[draw] + tied_controls[draw] / 2)
            cases[draw] += tied_cases[draw]
            below[draw] += tied_controls[draw]
            tied_cases[draw] = tied_controls[draw] = 0.0
        for draw in range(n_draws if ends_model else 0):
            if cases[draw] * below[draw] > 0:
                total[draw] += wins[draw] / (cases[draw] * below[draw])
                count[draw] += 1
            wins[draw] = cases[draw] = below[draw] = 0.0
    for draw in range(n_draws):
        total[draw] = total[draw] / count[draw] if count[draw] else np.nan
    return total
