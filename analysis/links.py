"""What a model's score means where there are no cases and controls. A model file keeps these."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import softmax

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.metrics.results import NO_CALLS, Scores
from panelhouse.analysis.parameters import Parameters
from panelhouse.analysis.vocabulary import RiskGroup


@dataclass(frozen=True, kw_only=True)
class Hazard(Parameters):
    """The score is a log hazard ratio. At score 0, the cumulative hazard by the time `horizon` is `baseline`.

    `cuts` part the training samples into three risk groups of equal size.
    """

    kind: Literal["hazard"] = "hazard"
    horizon: float
    baseline: float
    cuts: tuple[float, float]

    def read(self, score: Floats) -> Scores:
        risk = -np.expm1(-self.baseline * np.exp(np.minimum(score, 100.0)))
        groups = np.array([group.value for group in RiskGroup])[np.searchsorted(self.cuts, score)]
        return Scores(score, NO_CALLS, risk, {"predicted_group": groups})


@dataclass(frozen=True, kw_only=True)
class Identity(Parameters):
    """The score is the predicted number."""

    kind: Literal["number"] = "number"
    training_mean: float

    def read(self, score: Floats) -> Scores:
        return Scores(score, NO_CALLS, None, {"training_mean": np.full(len(score), self.training_mean)})


@dataclass(frozen=True, kw_only=True)
class Softmax(Parameters):
    """There is a score for each class, whose exponentials are in proportion to the probabilities.

    The call is the class that is most probable relative to its training share, which weighs all classes equally.
    """

    kind: Literal["classes"] = "classes"
    classes: tuple[str, ...]
    shares: tuple[float, ...]

    @property
    def is_whole(self) -> bool:
        is_sorted = list(self.classes) == sorted(set(self.classes))
        return is_sorted and len(self.shares) == len(self.classes) > 1 and min(self.shares) > 0

    def read(self, score: Floats) -> Scores:
        probabilities = softmax(score, axis=1)
        calls = np.array(self.classes)[(probabilities / self.shares).argmax(axis=1)]
        return Scores(score, NO_CALLS, None, {"predicted_group": calls, "class_probabilities": probabilities})


Link = Hazard | Identity | Softmax
