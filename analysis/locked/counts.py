"""What a model file's counts of measured values say about its training samples."""

from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.formulas import Arcsinh, Linear
from panelhouse.analysis.links import Hazard, Softmax
from panelhouse.analysis.locked.model import LockedModel


@dataclass(frozen=True)
class GapShares:
    """Each marker's share of gaps in every group that training may have had, as groups by markers, and their sizes."""

    shares: Floats
    sizes: Ints


def training_gaps(locked: LockedModel) -> GapShares:
    """For the cases and the controls, or for the two groups that stand for them in another outcome."""
    link = locked.classifier.formula.link
    return _of_several_classes(locked, link) if isinstance(link, Softmax) else _of_two_groups(locked)


def _of_two_groups(locked: LockedModel) -> GapShares:
    training, splits = locked.training, _splits(locked)
    sizes = np.maximum(np.ravel(splits), 1)
    counts = np.array([training.n_cases, training.n_controls] * len(splits))
    return GapShares(1 - counts / sizes[:, None], sizes)


def _splits(locked: LockedModel) -> list[tuple[int, int]]:
    """The sizes of the two groups or, where the file leaves them open, the two extremes.

    A number is split in halves, and a time into the events, up to half of the samples, and the rest. Ties move that
    split, so it is known only as far as no group can be smaller than its count of any marker.
    """
    origin, training, link = locked.origin, locked.training, locked.classifier.formula.link
    if link is None:
        return [(origin.n_cases, origin.n_controls)]
    n_samples = _n_samples(locked)
    least, most = int(training.n_cases.max()), n_samples - int(training.n_controls.max())
    if isinstance(link, Hazard):
        least, most = max(least, min(origin.n_cases, n_samples // 2)), min(most, origin.n_cases)
    return [(first, n_samples - first) for first in sorted({least, most})]


def _of_several_classes(locked: LockedModel, link: Softmax) -> GapShares:
    """The fewest and the most gaps that a class may have had.

    The file counts each marker in its highest and its lowest class, but does not name them. So both likely classes
    are allowed: the smallest that can hold the count, and the one that the formula weighs highest, or lowest.
    """
    training, formula = locked.training, locked.classifier.formula
    assert isinstance(formula, Linear | Arcsinh)
    sizes = np.maximum(np.rint(np.array(link.shares) * _n_samples(locked)), 1).astype(np.intp)
    extremes = (training.n_cases, formula.weights.argmax(axis=1)), (training.n_controls, formula.weights.argmin(axis=1))
    possible = []
    for counts, by_weight in extremes:
        smallest = np.where(sizes >= counts[:, None], sizes, sizes.max()).min(axis=1)
        for size in (smallest, np.maximum(sizes[by_weight], smallest)):
            possible.append(np.maximum(1 - counts / size, 0))
    fewest = np.min(possible, axis=0)
    # A class that mostly lacks a marker need be neither its highest nor its lowest.
    most = np.where(locked.may_be_blank, 1.0, np.max(possible, axis=0))
    return GapShares(np.array([fewest, most]), np.full(2, sizes.min()))


def _n_samples(locked: LockedModel) -> int:
    training = locked.training
    return locked.origin.n_samples or int((training.n_cases + training.n_controls).max())
