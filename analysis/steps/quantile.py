"""Giving every sample one frozen distribution (Bolstad et al. 2003)."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Columns, Floats, Ints
from panelhouse.analysis.blocks import means_in_splits
from panelhouse.analysis.cohort import Cohort, Samples
from panelhouse.analysis.notes import Note
from panelhouse.analysis.parameters import Numbers
from panelhouse.analysis.steps.base import Recipe, SplitStep, Step
from panelhouse.analysis.steps.normalise import NotNormalised, enough_shared
from panelhouse.analysis.vocabulary import Normalisation


@dataclass(frozen=True)
class Quantile(Step):
    """A value becomes the quantile of `target` at its rank among the sample's finite values. Ties share a rank."""

    name = "quantile"
    needs_whole_assay = True

    target: Numbers

    @classmethod
    def applies(cls, train: Cohort, recipe: Recipe) -> bool:
        return recipe.normalise == Normalisation.QUANTILE

    @classmethod
    def fit(cls, train: Cohort, recipe: Recipe) -> Self:
        [target] = means_in_splits(_quantiles(train.values), np.ones((1, len(train)), dtype=bool))
        return cls(np.nan_to_num(target))

    def apply(self, samples: Samples) -> Floats:
        return _mapped(samples.values, _shares(samples.values, np.arange(len(self.target))), self.target)

    def apply_to(self, samples: Samples, columns: Columns) -> Floats:
        return _mapped(samples.values[:, columns], _shares(samples.values, columns), self.target)

    def fits(self, n_features: int) -> bool:
        return self.target.shape == (n_features,)

    def is_normalised(self, samples: Samples) -> Bools:
        return np.asarray(np.isfinite(samples.values).sum(axis=1) >= enough_shared(len(self.target)))

    def notes(self, samples: Samples) -> tuple[Note, ...]:
        n_samples = int((~self.is_normalised(samples)).sum())
        return (NotNormalised(n_samples),) if n_samples else ()

    @classmethod
    def sentence(cls, train: Cohort, recipe: Recipe) -> str:
        return "Each sample was quantile-normalised to the training samples' mean distribution (Bolstad et al. 2003)."

    @classmethod
    def fit_splits(cls, cohort: Cohort, columns: Ints, is_train: Bools, recipe: Recipe) -> list[SplitStep]:
        steps = [cls(target) for target in np.nan_to_num(means_in_splits(_quantiles(cohort.values), is_train))]
        shares = _shares(cohort.values, columns)
        return [SplitStep(step, partial(step._at_known_ranks, shares)) for step in steps]

    def _at_known_ranks(self, shares: Floats, block: Floats, rows: Ints, places: Ints) -> Floats:
        return _mapped(block, shares[np.ix_(rows, places)], self.target)


def _quantiles(values: Floats) -> Floats:
    """Each row's finite values in order, stretched to the length of the row."""
    quantiles, shares = np.full(values.shape, np.nan), np.linspace(0, 1, values.shape[1])
    for row, sample in enumerate(values):
        ordered = np.sort(sample[np.isfinite(sample)])
        if len(ordered):
            quantiles[row] = np.interp(shares, np.linspace(0, 1, len(ordered)), ordered)
    return quantiles


def _shares(values: Floats, columns: Columns) -> Floats:
    """The ranks of these columns within their rows, from 0 to 1. A row with too few values has gaps."""
    shares = np.full((len(values), len(columns)), np.nan, order="F")
    for row, sample in enumerate(values):
        ordered, wanted = np.sort(sample[np.isfinite(sample)]), sample[columns]
        if len(ordered) >= max(2, enough_shared(len(sample))):
            ranks = (np.searchsorted(ordered, wanted, "left") + np.searchsorted(ordered, wanted, "right") - 1) / 2
            shares[row] = np.where(np.isfinite(wanted), ranks / (len(ordered) - 1), np.nan)
    return shares


def _mapped(values: Floats, shares: Floats, target: Floats) -> Floats:
    """The target's quantiles are evenly spaced, so a share's neighbours need no search."""
    has_rank = ~np.isnan(shares)
    places = np.where(has_rank, shares, 0.0) * (len(target) - 1)
    below = places.astype(np.intp)
    low, high = target[below], target[np.minimum(below + 1, len(target) - 1)]
    return np.where(has_rank, low + (places - below) * (high - low), values)
