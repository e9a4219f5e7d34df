"""Running a method on training samples, alike on a whole cohort and in a fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from panelhouse.analysis.arrays import Columns, Ints, Texts
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError, NoPanelError, joined
from panelhouse.analysis.methods import Method, Search
from panelhouse.analysis.metrics.results import Estimate
from panelhouse.analysis.models.classifiers import Classifier, load_classifier
from panelhouse.analysis.models.model import Model, finish_model, for_classifier
from panelhouse.analysis.models.thresholds import check_cut
from panelhouse.analysis.steps.base import CORRECTED, Recipe
from panelhouse.analysis.steps.pipeline import Pipeline, fit_pipeline
from panelhouse.analysis.steps.set_aside import is_constant, set_aside_reasons
from panelhouse.analysis.vocabulary import Normalisation, Protocol


@dataclass(frozen=True)
class Procedure:
    """Everything that is repeated in a fold.

    `forced` and `pool` are columns of the cohort; without a pool, all are candidates. `given_classifier` takes the
    place of the method's own.
    """

    method: Method
    recipe: Recipe = CORRECTED
    forced: Sequence[int] = ()
    pool: Columns | None = None
    given_classifier: Classifier = None
    seed: int = 0

    def __post_init__(self) -> None:
        limit = self.method.max_size
        if limit is not None and not (isinstance(limit, int | np.integer) and limit >= max(1, len(self.forced))):
            raise AnalysisError(
                f"A size limit of {limit} is too small: it must be at least 1 and hold every forced marker."
            )
        self.method.load()
        load_classifier(self.classifier)

    @property
    def classifier(self) -> Classifier:
        """What is fitted on each panel."""
        return self.method.classifier if self.given_classifier is None else self.given_classifier

    def offered(self, cohort: Cohort) -> Ints:
        """The columns that may be chosen, in order."""
        if self.pool is None:
            return np.arange(len(cohort.feature_ids))
        return np.union1d(self.pool, self.forced).astype(np.intp)


@dataclass(frozen=True)
class Selection:
    """`candidates` are `train` as the search saw it, after `pipeline`. `set_aside` are columns."""

    train: Cohort
    procedure: Procedure
    search: Search
    pipeline: Pipeline
    candidates: Cohort
    set_aside: Ints
    set_aside_reasons: Texts

    @property
    def panel(self) -> Ints:
        """As columns of the cohort."""
        return self.pipeline.columns[np.asarray(self.search.panel)]

    @property
    def classifier(self) -> Classifier:
        """What to train on these samples for this panel."""
        is_set_up = self.search.classifier is not None and self.procedure.given_classifier is None
        return self.search.classifier if is_set_up else self.procedure.classifier

    def model(self, seed: int) -> tuple[Model, Cohort]:
        """The panel's model, and its training samples after the steps."""
        recipe = for_classifier(self.procedure.recipe, self.classifier)
        if recipe.in_model == self.procedure.method.takes_covariates:
            pipeline, markers = self.pipeline.cut(self.search.panel), self.candidates.columns(self.search.panel)
        else:
            pipeline, markers = fit_pipeline(self.train, self.panel, recipe)
        return finish_model(pipeline, markers, self.classifier, recipe, seed), markers


def select(cohort: Cohort, procedure: Procedure) -> Selection:
    """Choose a panel on all samples of the cohort."""
    method = procedure.method
    if cohort.outcome.name not in method.outcomes:
        raise AnalysisError(
            f"The method {method.name} is for {joined(method.outcomes)}, and the outcome of {cohort.name} is "
            f"{cohort.outcome.name}. Choose another method."
        )
    cohort.require(3, "Selection")
    check_cut(procedure.recipe.cut, cohort)
    procedure.recipe.check(cohort)
    forced = cohort.columns(procedure.forced)
    faults = {"missing": np.isnan(forced.values).all(axis=0), "constant": is_constant(forced, procedure.recipe)}
    for fault, has_it in faults.items():
        for feature in forced.feature_ids[has_it]:
            raise AnalysisError(f"The forced marker {feature} is {fault} in {cohort.name}. Select without it.")
    return search_in(cohort, procedure, method)


def search_in(train: Cohort, procedure: Procedure, method: Method) -> Selection:
    """Set features aside, fit the steps to the others, and search. Raises `NoPanelError` where none is found."""
    offered = procedure.offered(train)
    reasons = set_aside_reasons(train if procedure.pool is None else train.columns(offered), procedure.recipe)
    is_candidate = (reasons == "") | np.isin(offered, procedure.forced)
    if not is_candidate.any():
        raise NoPanelError(
            f"Each of the {len(offered)} features of {train.name} is constant or has too many "
            "gaps. Use another pool or cohort."
        )
    recipe = replace(procedure.recipe, in_model=method.takes_covariates)
    pipeline, candidates = fit_pipeline(train, offered[is_candidate], recipe)
    candidates = replace(candidates, is_normalised=recipe.normalise != Normalisation.NONE)
    forced = np.searchsorted(pipeline.columns, procedure.forced)
    # In a fold, a forced marker can be constant. It then has nothing to add.
    forced = forced[np.ptp(candidates.values[:, forced], axis=0) > 0].tolist()
    search = method.search(candidates, forced, procedure.seed)
    _check_panel(method, search, forced, len(pipeline.columns))
    return Selection(train, procedure, search, pipeline, candidates, offered[~is_candidate], reasons[~is_candidate])


def search_estimate(cohort: Cohort, procedure: Procedure, search: Search) -> Estimate | None:
    """The score that the search maximised, if it has one."""
    method = procedure.method
    if method.metric is None or search.score is None:
        return None
    metrics = cohort.outcome.measure_search(method.metric, float(search.score), cohort.subject_codes())
    is_corrected = procedure.recipe.corrects(cohort)
    return Estimate(
        Protocol.SEARCH, method.classifier, cohort.name, cohort.name, is_corrected, metrics, is_optimistic=True
    )


def _check_panel(method: Method, search: Search, forced: Sequence[int], n_candidates: int) -> None:
    """A method from outside the package can get this wrong."""
    panel = list(search.panel)
    if not panel:
        raise NoPanelError(f"The method {method.name} found no panel. Use another method, pool or cohort.")
    are_columns = len(set(panel)) == len(panel) and all(0 <= column < n_candidates for column in panel)
    if not (are_columns and set(forced) <= set(panel) and len(panel) <= (method.max_size or n_candidates)):
        raise AnalysisError(
            f"The method {method.name} gave the panel {panel}. Its `search` must return different columns of the "
            "candidates: every forced one, and no more than max_size."
        )
