"""SVMFS and SVMTFS (Long et al. 2016, section 2.3) as scikit-learn selectors."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import validate_data

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.inputs import column_indices, refusing_bad_input, two_classes
from panelhouse.analysis.selectors import PanelSelector
from panelhouse.analysis.svm.scoring import Leaders, Panel, Problem, best_additions, count_correct


@dataclass(frozen=True)
class SearchStep:
    """One round of a search, counted from 1. The scores are those of the panel with `feature` added.

    `ties` holds every candidate that did as well as `feature`, in the order of preference, `feature` first.
    """

    step: int
    feature: int
    correct: int
    score: float
    hinge_loss: float
    ties: tuple[int, ...]
    is_accepted: bool
    is_forced: bool


class _ForwardSelector(PanelSelector):
    """Grows a panel while its leave-one-out accuracy rises. Subclasses say which feature comes next."""

    max_size: int | None
    forced: Sequence[int]
    n_jobs: int | None
    feature_scores_: Floats | None

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Search for the panel.

        Parameters
        ----------
        X
            Samples by features. A gap (NaN) takes its column's median.
        y
            Any two labels.
        groups
            Each sample's subject. All the samples of a subject are left out together.

        Returns
        -------
        Self
            The fitted selector.
        """
        with refusing_bad_input("The SVM"):
            values, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        problem = Problem.of(values, two_classes(labels)[1], groups)
        varies = np.asarray(problem.features.any(axis=1))
        forced = column_indices(self.forced, len(varies), name="forced")
        self._check(forced, varies)
        candidates = np.flatnonzero(varies)
        self.feature_scores_ = None
        if self._scores_features():
            self.feature_scores_ = np.full(len(varies), np.nan)
            correct = count_correct(problem, candidates[:, None], stage="Scoring features", n_jobs=self.n_jobs)
            self.feature_scores_[candidates] = correct / problem.n

        panel: Panel = ()
        steps: list[SearchStep] = []
        best = -1
        while len(candidates) and len(panel) != self.max_size:
            is_forced = len(panel) < len(forced)
            if best == problem.n and not is_forced:
                break
            if is_forced:
                leaders = self._best(problem, panel, [forced[len(panel)]])
            else:
                leaders = self._next(problem, panel, candidates)
            step = SearchStep(
                step=len(panel) + 1,
                feature=leaders.features[0],
                correct=leaders.correct,
                score=leaders.correct / problem.n,
                hinge_loss=leaders.hinge_loss,
                ties=leaders.features,
                is_accepted=is_forced or leaders.correct > best,
                is_forced=is_forced,
            )
            steps.append(step)
            if not step.is_accepted:
                break
            panel, best = (*panel, step.feature), step.correct
            candidates = candidates[candidates != step.feature]
        self.panel_ = list(panel)
        self.score_ = best / problem.n
        self.steps_ = tuple(steps)
        return self

    @abstractmethod
    def _next(self, problem: Problem, panel: Panel, candidates: Ints) -> Leaders:
        """The candidates that tie for the next place, with the panel's score once the first is added."""

    def _scores_features(self) -> bool:
        return True

    def _best(self, problem: Problem, panel: Panel, candidates: ArrayLike) -> Leaders:
        return best_additions(problem, panel, np.asarray(candidates), n_jobs=self.n_jobs)

    def _best_alone(self, problem: Problem, candidates: Ints) -> Leaders:
        assert self.feature_scores_ is not None
        scores = self.feature_scores_[candidates]
        return self._best(problem, (), candidates[scores == scores.max()])

    def _check(self, forced: Panel, varies: Bools) -> None:
        least = max(1, len(forced))
        if self.max_size is not None and not (isinstance(self.max_size, Integral) and self.max_size >= least):
            raise AnalysisError(
                f"max_size counts forced features too, so it must be a whole number of at least {least}, "
                f"not {self.max_size!r}."
            )
        if not varies.any():
            raise AnalysisError("Every feature is constant over these samples. Give features that vary.")
        if constant := [column for column in forced if not varies[column]]:
            raise AnalysisError(f"The forced column {constant[0]} is constant over these samples. Remove it.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


class SVMForwardSelector(_ForwardSelector):
    """SVMFS: add the candidate that gives the best leave-one-out accuracy, until that no longer rises.

    Parameters
    ----------
    max_size
        The most features, forced ones included. By default there is no limit.
    forced
        Columns that open the panel, in this order, whatever they score.
    score_features
        False finds the same panel sooner, and leaves `feature_scores_` as None.
    n_jobs
        Threads, by default every core. The result does not depend on it.

    Attributes
    ----------
    panel_
        The chosen columns, in order of entry. `transform` keeps them in the order of `X`.
    score_
        The panel's leave-one-out accuracy. It is optimistic, since the search maximised it.
    feature_scores_
        Each column's own accuracy, or NaN for a constant one.
    steps_
        Each round, including a last one that did not rise: `step`, `feature`, `correct`, `score`, `hinge_loss`, `ties`,
        `is_accepted` and `is_forced`.

    Examples
    --------
    >>> from panelhouse.analysis import SVMForwardSelector
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(n_samples=60, n_features=30, random_state=0)  # synthetic
    >>> SVMForwardSelector(max_size=3).fit(X, y).panel_
    """

    def __init__(
        self,
        max_size: int | None = None,
        *,
        forced: Sequence[int] = (),
        score_features: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.max_size = max_size
        self.forced = forced
        self.score_features = score_features
        self.n_jobs = n_jobs

    def _scores_features(self) -> bool:
        return self.score_features

    def _next(self, problem: Problem, panel: Panel, candidates: Ints) -> Leaders:
        if self.score_features and not panel:
            return self._best_alone(problem, candidates)
        return self._best(problem, panel, candidates)


class SVMTopForwardSelector(_ForwardSelector):
    """SVMTFS: add features in the order of their own accuracy, until the panel's no longer rises.

    Its attributes are those of `SVMForwardSelector`. A step's `ties` share a place in the ranking.

    Parameters
    ----------
    max_size
        The most features, forced ones included. By default there is no limit.
    forced
        Columns that open the panel, in this order, whatever they score.
    n_jobs
        Threads, by default every core. The result does not depend on it.

    Examples
    --------
    >>> from panelhouse.analysis import SVMTopForwardSelector
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(n_samples=60, n_features=30, random_state=0)  # synthetic
    >>> SVMTopForwardSelector(max_size=3).fit_transform(X, y)
    """

    def __init__(self, max_size: int | None = None, *, forced: Sequence[int] = (), n_jobs: int | None = None) -> None:
        self.max_size = max_size
        self.forced = forced
        self.n_jobs = n_jobs

    def _next(self, problem: Problem, panel: Panel, candidates: Ints) -> Leaders:
        ties = self._best_alone(problem, candidates).features
        return replace(self._best(problem, panel, ties[:1]), features=ties)
