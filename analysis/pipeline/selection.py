"""The selection methods, and one way to run any of them on a cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from inspect import signature
from typing import Any

import numpy as np

from panelhouse import analysis
from panelhouse.analysis.abk.errors import NoFeatureSetError
from panelhouse.analysis.cohort import Cohort, Floats, Ints, Texts
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.metrics import search_estimate
from panelhouse.analysis.estimates.results import Estimate
from panelhouse.analysis.pipeline.models import Classifier, as_searched, fit_on
from panelhouse.analysis.pipeline.preprocessing import (
    CORRECTED,
    Adjustment,
    Preprocessing,
    learn_preprocessing,
    set_aside_reasons,
)


@dataclass(frozen=True)
class Entry:
    """A selector's public class name, its panels' default classifier, and the metric that its `score_` is.

    `fold_options` spare work that only describes the search, where nothing but the panel is needed.
    """

    selector: str
    classifier: str
    search_metric: str | None
    fold_options: Mapping[str, Any] = field(default_factory=dict)


METHODS = {
    "auto": Entry("PanelClassifier", "auto", "auc"),
    "svmfs": Entry("SVMForwardSelector", "SVM", "accuracy", {"score_features": False}),
    "svmtfs": Entry("SVMTopForwardSelector", "SVM", "accuracy"),
    "abk": Entry("AlphaBetaKSelector", "SVM", None),
}


@dataclass(frozen=True)
class Method:
    """A method with its settings. `forced` are columns of the cohort; `options` go to the selector."""

    name: str = "auto"
    max_size: int | None = None
    forced: Sequence[int] = ()
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.name not in METHODS:
            raise AnalysisError(f"Unknown method {self.name!r}. Choose from {', '.join(METHODS)}.")
        if self.max_size is not None and self.max_size < max(1, len(self.forced)):
            raise AnalysisError(
                f"A size limit of {self.max_size} is too small: it must be at least 1 and hold every forced marker."
            )

    @property
    def classifier(self) -> str:
        """The default classifier for this method's panels."""
        return METHODS[self.name].classifier

    def for_folds(self) -> "Method":
        """The same search without its by-products."""
        return replace(self, options={**self.options, **METHODS[self.name].fold_options})

    def new_selector(self, forced: Sequence[int], seed: int) -> Any:
        """An unfitted selector; `forced` are columns of the matrix that it will see."""
        selector = getattr(analysis, METHODS[self.name].selector)
        accepted = signature(selector).parameters
        settings = {"seed": seed} if "seed" in accepted else {}
        settings |= self.options
        if self.max_size is not None:
            settings["max_size"] = self.max_size
        if unknown := [name for name in settings if name not in accepted]:
            raise AnalysisError(
                f"Method {self.name} has no option {unknown[0]}. Its options are {', '.join(accepted)}."
            )
        return selector(**settings, **({"forced": tuple(forced)} if len(forced) else {}))


@dataclass(frozen=True)
class Selection:
    """`panel`, `candidates` and `set_aside` are columns of the cohort.

    The fitted `selector` saw the candidates only, so its column `j` is `candidates[j]`. `search` is None for
    a method that maximises no metric. `classifier` is what to train on this cohort for this panel: a name, or
    for `auto` a `PanelModel` whose `get_params()` are plain JSON.
    """

    panel: Ints
    candidates: Ints
    set_aside: Ints
    set_aside_reasons: Texts
    selector: Any
    search: Estimate | None
    classifier: Classifier


@dataclass(frozen=True)
class Candidates:
    """The usable columns of some training samples, their preprocessing and their values after it."""

    columns: Ints
    preprocessing: Preprocessing
    values: Floats


def select(cohort: Cohort, method: Method, *, adjustment: Adjustment = CORRECTED, seed: int = 0) -> Selection:
    """Choose a panel on all samples of the cohort."""
    cohort.require(3, "Selection")
    adjustment.check(cohort)
    reasons = set_aside_reasons(cohort.values)
    for column in method.forced:
        if reasons[column]:
            raise AnalysisError(
                f"The forced marker {cohort.feature_ids[column]} is {reasons[column]} in {cohort.name}. "
                "Select without it."
            )
    candidates = prepare_candidates(cohort, method, adjustment)
    selector = fit_selector(cohort, candidates, method, seed)
    metric, search = METHODS[method.name].search_metric, None
    if metric is not None:
        is_corrected = bool(adjustment.covariates_of(cohort))
        search = search_estimate(cohort, metric, float(selector.score_), method.classifier, is_corrected)
    set_aside = np.flatnonzero(reasons != "")
    panel = candidates.columns[selector.panel_]
    classifier = as_searched(method.classifier, selector)
    return Selection(panel, candidates.columns, set_aside, reasons[set_aside], selector, search, classifier)


def prepare_candidates(train: Cohort, method: Method, adjustment: Adjustment) -> Candidates:
    """Set features aside, then learn the preprocessing of the others. Forced markers always stay."""
    is_usable = set_aside_reasons(train.values) == ""
    is_usable[list(method.forced)] = True
    columns = np.flatnonzero(is_usable)
    return Candidates(columns, *learn_preprocessing(train.columns(columns), adjustment))


def fit_selector(train: Cohort, candidates: Candidates, method: Method, seed: int) -> Any:
    """The method's selector, fitted on the candidates. Raises `NoFeatureSetError` where it finds no panel."""
    if not len(candidates.columns):
        raise NoFeatureSetError(
            f"Each of the {len(train.feature_ids)} features of {train.name} is constant or has too many "
            "gaps. Use another pool or cohort."
        )
    forced = np.searchsorted(candidates.columns, method.forced)
    # In a fold, a forced marker can be constant. It then has nothing to add.
    forced = forced[np.ptp(candidates.values[:, forced], axis=0) > 0]
    return fit_on(method.new_selector(forced.tolist(), seed), candidates.values, train)
