"""The search of method `auto`, for any outcome, and its repeats that show how much of the result is chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr

from panelhouse.analysis.arrays import Bools, Columns, Floats, Ints, Texts, median_in_place
from panelhouse.analysis.auto.discriminant import Discriminant
from panelhouse.analysis.auto.effects import MarkerEffects, effects_of, effects_under
from panelhouse.analysis.auto.forward import forward
from panelhouse.analysis.auto.panel import AutoModel
from panelhouse.analysis.auto.regression import Predictors, Regression
from panelhouse.analysis.auto.shrinkage import trust
from panelhouse.analysis.blocks import LazyMatrix
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.splits import stratified_folds
from panelhouse.analysis.steps.scale import WHOLE_ASSAY
from panelhouse.analysis.tasks import single_threaded
from panelhouse.analysis.training import predictors_of

DRIFT = 2.0
"""Between cohorts, a marker's level is taken to vary by this many times the assay's median residual variance."""
SHORTLIST = 200
FOLDS = 5
LARGEST_SPREAD = 3.0


@dataclass(frozen=True)
class Path:
    """`order` has the markers of `discriminant` as they entered, and `markers` the same as columns of the values.

    The first `size` are the panel. `effects` and `trust` cover all candidates.
    """

    discriminant: Discriminant
    order: Ints
    markers: Ints
    size: int
    effects: MarkerEffects
    trust: Floats
    drift: float

    @classmethod
    def of(
        cls,
        values: LazyMatrix,
        regression: Regression,
        effects: MarkerEffects,
        max_size: int,
        forced: Sequence[int],
        same_unit: bool = True,
    ) -> Self:
        """Shortlist the markers by their own worth, then add them one at a time, starting with `forced`."""
        shares = trust(effects, regression.freedom)
        drift = _drift(effects.variance) if same_unit else 0.0
        is_listed = _shortlist(effects, shares, drift, max_size)
        is_listed[list(forced)] = True
        listed = is_listed.nonzero()[0]
        discriminant = Discriminant.of(values.read(listed), regression, shares.take(listed, axis=1), drift)
        order, enough = forward(discriminant, max_size, listed.searchsorted(forced))
        return cls(discriminant, order, listed[order], max(enough, len(forced), 1), effects, shares, drift)

    def scores(self, size: int) -> Floats:
        """Responses by samples, by the first markers."""
        return self.discriminant.weights_and_scores(self.order[:size])[1]


@dataclass(frozen=True)
class Found:
    """`held_out` is the share of the separation that held-out scores keep, and their spread over that in training."""

    path: Path
    held_out: list[float]

    @property
    def panel(self) -> Ints:
        return self.path.markers[: self.path.size]

    def model_for(self, columns: Columns) -> AutoModel:
        """An unfitted model of these columns, with what the search learned of them."""
        shares = self.path.trust[:, columns].ravel().tolist()
        return AutoModel(trust=shares, drift=self.path.drift, held_out=self.held_out)

    def evidence(self) -> Floats:
        """Each column's shrunken correlation with the response for which it is strongest."""
        z, freedom = self.path.effects.z, self.path.discriminant.regression.freedom
        by_response = self.path.trust * z / np.sqrt(freedom + z**2)
        return np.take_along_axis(by_response, np.abs(by_response).argmax(axis=0)[None], axis=0)[0]

    def expected_aucs(self) -> list[float]:
        """Of each start of the path, for two classes."""
        return list(ndtr(self._separations()[:, 0] / np.sqrt(2)).tolist())

    def expected_correlations(self) -> list[float]:
        """Of each start of the path with the responses, on average."""
        regression = self.path.discriminant.regression
        ratios = self._separations() * np.sqrt(regression.precisions / regression.size)
        return list((ratios / np.hypot(1, ratios)).mean(axis=1).tolist())

    def _separations(self) -> Floats:
        order = self.path.order
        return np.array([self.path.discriminant.expected_separations(order[: end + 1]) for end in range(len(order))])


@single_threaded()
def search(
    values: LazyMatrix, predictors: Predictors, folds: Bools, max_size: int, forced: Sequence[int], same_unit: bool
) -> Found:
    """On all samples, and again on the training samples of each of `folds`."""
    whole, *in_folds = regressions = [Regression.of(predictors, is_train) for is_train in (True, *folds)]
    effects, *fold_effects = effects_under(regressions, values)
    path = Path.of(values, whole, effects, max_size, forced, same_unit)
    held_out = np.zeros(predictors.responses.shape)
    for is_train, regression, own_effects in zip(folds, in_folds, fold_effects, strict=True):
        scores = Path.of(values, regression, own_effects, path.size, forced, same_unit).scores(path.size)
        np.copyto(held_out, scores, where=~is_train)
    return Found(path, _kept_and_spread(path.scores(path.size), held_out, whole))


def search_cohort(
    train: Cohort, values: LazyMatrix, max_size: int, forced: Sequence[int], seed: int, same_unit: bool
) -> Found:
    """For two classes it is the search of `PanelClassifier`, with the same folds."""
    if train.has_two_classes:
        subjects = np.arange(len(train)) if train.subjects is None else _as_they_appear(train.subjects)
        folds = inner_folds_of_classes(train.is_case, subjects, seed)
    else:
        folds = _inner_folds(train, seed)
    return search(values, predictors_of(train), folds, max_size, forced, same_unit)


def _as_they_appear(names: Texts) -> Ints:
    _, first_rows, codes = np.unique(names, return_index=True, return_inverse=True)
    return first_rows.argsort().argsort()[codes]


def _inner_folds(train: Cohort, seed: int) -> Bools:
    """Folds by samples. With under three subjects in a group there are none, so the score earns no confidence."""
    if min(train.count_subjects()) < 3:
        return np.empty((0, len(train)), dtype=bool)
    return stratified_folds(train, folds=FOLDS, repeats=1, seed=seed).is_train


def inner_folds_of_classes(is_case: Bools, subjects: Ints, seed: int) -> Bools:
    """The same, for subjects that are numbered as they appear."""
    names = subjects.astype(str)
    return _inner_folds(
        Cohort("X", names, names[:0], np.empty((len(names), 0)), TwoClasses(is_case), subjects=names), seed
    )


def _drift(variances: Floats) -> float:
    """The markers of less than a whole assay need not share a unit, and no drift is assumed."""
    totals = variances.sum(axis=0)
    varying = totals if totals.all() else totals[totals > 0]
    return DRIFT * median_in_place(varying) / len(variances) if len(varying) >= WHOLE_ASSAY else 0.0


def _shortlist(effects: MarkerEffects, believed_share: Floats, drift: float, max_size: int) -> Bools:
    """The markers that are among the best for any response."""
    varies = effects.variance > 0
    worth = np.divide(
        (believed_share * effects.slope) ** 2, effects.noise + drift, out=np.full(varies.shape, -1.0), where=varies
    )
    length = min(max(SHORTLIST, max_size), worth.shape[1])
    least = np.partition(worth, -length, axis=1)[:, -length, None]
    is_listed = ((worth >= least - 1e-9 * abs(least)) & varies).any(axis=0)
    return np.asarray(is_listed if is_listed.any() else ~is_listed)


def _kept_and_spread(in_training: Floats, held_out: Floats, regression: Regression) -> list[float]:
    """On average over the responses."""
    both, by_response = effects_of(regression, np.concatenate([in_training, held_out])), []
    for own in range(len(in_training)):
        pair = [own, len(in_training) + own]
        (z, held_z), (variance, held_variance) = both.z[own, pair].tolist(), both.variance[own, pair].tolist()
        if variance and held_variance and z > 0:
            spread = (held_variance / variance) ** 0.5
            by_response.append([min(max(held_z / z, 0.0), 1.0), min(max(spread, 1.0), LARGEST_SPREAD)])
        else:
            by_response.append([0.0, 1.0])
    return list(np.mean(by_response, axis=0).tolist())
