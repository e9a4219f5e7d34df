"""Running a method on training samples, alike on a whole cohort and in a fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from panelhouse.analysis.arrays import Bools, Columns, Ints, Texts
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError, NoPanelError, joined
from panelhouse.analysis.methods import Method, Search
from panelhouse.analysis.metrics.results import Estimate
from panelhouse.analysis.models.classifiers import Classifier, load_classifier
from panelhouse.analysis.models.model import Model, finish_model, for_classifier
from panelhouse.analysis.models.thresholds import check_cut
from panelhouse.analysis.steps.assay import Assay
from panelhouse.analysis.steps.base import CORRECTED, Recipe
from panelhouse.analysis.steps.candidates import Candidates, set_aside_in
from panelhouse.analysis.steps.pipeline import Pipeline, fit_steps, kinds_of
from panelhouse.analysis.steps.set_aside import is_constant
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
    """`columns` are those of the `candidates` in the cohort, as are `set_aside`."""

    procedure: Procedure
    search: Search
    candidates: Candidates
    columns: Ints
    set_aside: Ints
    set_aside_reasons: Texts

    @property
    def panel(self) -> Ints:
        """As columns of the cohort."""
        return self.columns[np.asarray(self.search.panel)]

    @property
    def classifier(self) -> Classifier:
        """What to train on these samples for this panel."""
        is_set_up = self.search.classifier is not None and self.procedure.given_classifier is None
        return self.search.classifier if is_set_up else self.procedure.classifier

    def model(self, seed: int) -> tuple[Model, Cohort]:
        """The panel's model, and its training samples after the steps."""
        recipe = for_classifier(self.candidates.recipe, self.classifier)
        train = self.candidates.before_marker_steps(self.search.panel)
        steps, markers = fit_steps(kinds_of(train, recipe)[1], train, recipe)
        pipeline, markers = Pipeline(self.candidates.part.steps, self.panel, steps), recipe.left_to_model(markers)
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
    everyone = np.ones((1, len(cohort)), dtype=bool)
    return search_in(assay_for(cohort, procedure, everyone), 0, procedure, method)


def assay_for(cohort: Cohort, procedure: Procedure, is_train: Bools) -> Assay:
    """What the searches in these splits share."""
    cohort = replace(cohort, is_normalised=procedure.recipe.normalise != Normalisation.NONE)
    return Assay.of(cohort, procedure.offered(cohort), is_train, procedure.recipe)


def search_in(assay: Assay, split: int, procedure: Procedure, method: Method) -> Selection:
    """Set features aside, fit the steps to the others, and search. Raises `NoPanelError` where none is found."""
    aside, reasons = set_aside_in(assay, split, procedure.recipe, np.searchsorted(assay.columns, procedure.forced))
    places = np.delete(np.arange(len(assay.columns)), aside)
    if not len(places):
        raise NoPanelError(
            f"Each of the {len(assay.columns)} features of {assay.cohort.name} is constant or has too many "
            "gaps. Use another pool or cohort."
        )
    train, recipe = assay.training(split, replace(procedure.recipe, in_model=method.takes_covariates))
    candidates, columns = Candidates.fit(train, places, assay.is_finite[places], recipe), assay.columns[places]
    forced = np.searchsorted(columns, procedure.forced).tolist()
    if forced:  # In a fold, a forced marker can be constant. It then has nothing to add.
        forced = list(compress(forced, np.ptp(candidates.columns(forced).values, axis=0) > 0))
    search = method.search_blockwise(candidates, forced, procedure.seed)
    _check_panel(method, search, forced, len(columns))
    return Selection(procedure, search, candidates, columns, assay.columns[aside], reasons)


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
