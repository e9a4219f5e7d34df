"""Three or more classes, which one panel tells apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints, Texts
from panelhouse.analysis.effects import Effects
from panelhouse.analysis.errors import AnalysisError, joined
from panelhouse.analysis.likelihoods import Likelihood, Multinomial
from panelhouse.analysis.links import Softmax
from panelhouse.analysis.metrics import several_classes
from panelhouse.analysis.metrics.results import Measures, PredictionRows
from panelhouse.analysis.outcomes.base import Outcome
from panelhouse.analysis.outcomes.linked import Linked
from panelhouse.analysis.vocabulary import Metric, OutcomeKind, Protocol


@dataclass(frozen=True)
class SeveralClasses(Linked):
    """`classes` are in sorted order."""

    name = OutcomeKind.SEVERAL_CLASSES
    main_metric = Metric.AUC
    chance = 0.5

    class_name: Texts
    classes: tuple[str, ...]

    @classmethod
    def from_columns(cls, samples: Mapping[str, Sequence[Any]]) -> Self:
        names = [name or "" for name in samples["class_name"]]
        return cls(np.array(names), tuple(sorted(set(names) - {""})))

    @property
    def target(self) -> Ints:
        return self.groups

    @property
    def group_names(self) -> tuple[str, ...]:
        return self.classes

    @property
    def groups(self) -> Ints:
        return self._is_member.argmax(axis=1)

    @property
    def _is_member(self) -> Bools:
        return np.asarray(self.class_name[:, None] == np.array(self.classes))

    def like(self, other: Outcome, names: tuple[str, str]) -> Self:
        super().like(other, names)
        if other.group_names != self.classes:
            raise AnalysisError(
                f"The classes of {names[0]} are {joined(self.classes)}, and those of {names[1]} are "
                f"{joined(other.group_names)}. Define both with the same names of classes."
            )
        return self

    def responses(self, weights: Floats) -> Floats:
        """Each class against the rest."""
        return self._is_member.astype(float)

    def likelihood(self, weights: Floats, *, is_penalised: bool = False) -> Likelihood:
        return Multinomial(weights, self._is_member)

    def link(self, scores: Floats, weights: Floats) -> Softmax:
        return Softmax(classes=self.classes, shares=tuple((weights @ self._is_member / weights.sum()).tolist()))

    def measure(self, predictions: PredictionRows, protocol: Protocol) -> Measures:
        return several_classes.measure(predictions, protocol, self.classes)

    def influence(self, predictions: PredictionRows) -> Floats:
        return np.mean(several_classes.influences(predictions, self.classes), axis=0)

    def effect_sizes(self, values: Floats, adjusters: Floats) -> Effects:
        raise AnalysisError("Several classes have no single effect size. Define cohorts of two of the classes.")
