"""What every method provides, and the record of its search."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

from panelhouse.analysis.notes import Note
from panelhouse.analysis.vocabulary import FeatureScore, Metric, OutcomeKind, OwnClassifier

if TYPE_CHECKING:
    from panelhouse.analysis.abk.solution import Solution
    from panelhouse.analysis.arrays import Columns, Floats
    from panelhouse.analysis.cohort import Cohort
    from panelhouse.analysis.steps.candidates import Candidates


@dataclass(frozen=True)
class PathStep:
    """One round of a search: the column that it took, and the score with it. `ties` did as well."""

    feature: int
    score: float
    hinge_loss: float | None = None
    ties: Sequence[int] = ()


@dataclass(frozen=True)
class Search:
    """What a search found. Columns are those of the candidates that it was given.

    `score` is the value of the method's `metric` that it reached, and `feature_scores` has one number for each
    candidate, larger in size where better. `classifier` is an unfitted estimator that the search has set up for
    this panel, in place of a plain one of the method's `classifier`; `classifier_for` gives one for a start of `path`.
    """

    panel: Columns
    score: float | None = None
    path: Sequence[PathStep] = ()
    feature_scores: Floats | None = None
    classifier: Any = None
    classifier_for: Callable[[Columns], Any] | None = None
    solution: Solution | None = None
    notes: Sequence[Note] = ()


@dataclass(frozen=True, kw_only=True)
class Method(ABC):
    """A frozen dataclass whose fields are the method's options.

    `description` completes "The panel was selected ...". `classifier` is the default for its panels, and `metric`
    is what its search maximises, if any. `path_measure` and `ranking_measure` label its scores in the report.
    A method that `takes_covariates` gets uncorrected values, with the covariates and batches to allow for.
    Folds with fewer than `least_values_for_threads` run in turn, since threads would only wait for the interpreter.
    """

    name: ClassVar[str]
    description: ClassVar[str]
    classifier: ClassVar[str] = OwnClassifier.SVM
    outcomes: ClassVar[tuple[OutcomeKind, ...]] = (OutcomeKind.TWO_CLASSES,)
    metric: ClassVar[Metric | None] = None
    feature_score: ClassVar[FeatureScore] = FeatureScore.SCORE
    path_measure: ClassVar[str] = "Score of the search"
    ranking_measure: ClassVar[str] = "The method's score"
    takes_covariates: ClassVar[bool] = False
    least_values_for_threads: ClassVar[int] = 0

    max_size: int | None = None

    @abstractmethod
    def search(self, candidates: Cohort, forced: Sequence[int], seed: int) -> Search:
        """Choose among training samples' features, which have no gaps. The columns `forced` must be in the panel.

        Raise `NoPanelError` if these samples give none.
        """

    def search_blockwise(self, candidates: Candidates, forced: Sequence[int], seed: int) -> Search:
        """A method that needs only a block of features at a time overrides this, and so spares a copy of them all."""
        return self.search(candidates.whole(), forced, seed)

    def load(self) -> None:  # noqa: B027 (most methods have nothing to load)
        """Import what `search` needs, before folds start: threads that import at once can see half a module."""

    def for_folds(self) -> Self:
        """The same search without the work that only describes it."""
        return self
