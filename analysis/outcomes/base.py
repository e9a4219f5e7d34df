"""What every kind of outcome provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.effects import Effects
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.likelihoods import Likelihood
from panelhouse.analysis.metrics.results import Measures, Metrics, PredictionRows, Scores
from panelhouse.analysis.vocabulary import Metric, Protocol


@dataclass(frozen=True)
class Outcome(ABC):
    """The outcome of each sample. Its arrays are named as the columns of `samples` and `predictions`.

    `main_metric` is what headlines quote and permutations compare; a useless model reaches `chance` in it.
    """

    name: ClassVar[str]
    main_metric: ClassVar[Metric]
    chance: ClassVar[float]

    @classmethod
    @abstractmethod
    def from_columns(cls, samples: Mapping[str, Sequence[Any]]) -> Self:
        """From the columns of the mart `samples`, which has nulls where a sample has no outcome."""

    @property
    @abstractmethod
    def target(self) -> NDArray[Any]:
        """The `y` of scikit-learn's `fit`."""

    @property
    @abstractmethod
    def group_names(self) -> tuple[str, ...]:
        """What the members of each of `groups` are called."""

    @property
    @abstractmethod
    def groups(self) -> Ints:
        """Each sample's group, from 0. Folds hold near equal shares of each, and shuffles keep their sizes."""

    @abstractmethod
    def responses(self, weights: Floats) -> Floats:
        """The outcome as one or more columns of numbers, on which `auto` regresses each marker."""

    @abstractmethod
    def likelihood(self, weights: Floats, *, is_penalised: bool = False) -> Likelihood:
        """What its models maximise. One that `is_penalised` follows glmnet where conventions differ."""

    def units(self, subjects: Ints) -> Ints:
        """A number for each subject and outcome. The samples that share one count as one in a fit."""
        codes = [np.unique(column, return_inverse=True)[1] for column in self.columns().values()]
        return np.unique(np.column_stack([subjects, *codes]), axis=0, return_inverse=True)[1].ravel()

    @abstractmethod
    def blind_scores(self, n_samples: int, *, threshold: float, has_probability: bool) -> Scores:
        """What a model without any input answers, having been trained on these samples."""

    @abstractmethod
    def measure(self, predictions: PredictionRows, protocol: Protocol) -> Measures:
        """The metrics of these predictions, with their intervals."""

    @abstractmethod
    def influence(self, predictions: PredictionRows) -> Floats:
        """Each subject's part in the error of the main metric. The sum of their squares is its variance."""

    @abstractmethod
    def measure_search(self, metric: Metric, value: float, subjects: Ints) -> Metrics:
        """A search's own score. Its interval shows sampling error, not its optimism."""

    @abstractmethod
    def effect_sizes(self, values: Floats, adjusters: Floats) -> Effects:
        """Each column's effect beside the `adjusters`, in a unit that no assay changes. Rows are independent."""

    def columns(self) -> dict[str, NDArray[Any]]:
        """The arrays by name."""
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def like(self, other: "Outcome", names: tuple[str, str]) -> Self:
        """This outcome as a model of `other` predicts it. `names` are those of the two cohorts."""
        if other.name != self.name:
            raise AnalysisError(
                f"The outcome of {names[0]} is {self.name}, and that of {names[1]} is {other.name}. Define both alike."
            )
        return self

    def rows(self, rows: Ints | Bools) -> Self:
        """The outcome of these samples."""
        return replace(self, **{name: column[rows] for name, column in self.columns().items()})

    def followed_by(self, others: Sequence[Self]) -> Self:
        """The outcomes of several cohorts as one."""
        parts = [each.columns() for each in (self, *others)]
        return replace(self, **{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})

    def count_subjects(self, subjects: Ints) -> tuple[int, ...]:
        """How many subjects have a sample in each group."""
        is_in_group = np.zeros((len(self.group_names), subjects.max(initial=0) + 1), dtype=bool)
        is_in_group[self.groups, subjects] = True
        return tuple(is_in_group.sum(axis=1).tolist())
