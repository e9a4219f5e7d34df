"""The final model of method `auto`, for a fixed panel."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.auto.calibration import calibrate
from panelhouse.analysis.auto.design import Design
from panelhouse.analysis.auto.discriminant import Discriminant
from panelhouse.analysis.auto.estimator import LogOddsClassifier
from panelhouse.analysis.auto.markers import Markers
from panelhouse.analysis.auto.terms import Shapes, learn_terms
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.formulas import Arcsinh
from panelhouse.analysis.vocabulary import OwnClassifier

MOST_MARKERS = 2000


class PanelModel(LogOddsClassifier):
    """A shrunken linear discriminant on robustly scaled markers.

    The whole fitted state is `fill_`, `center_`, `scale_`, `coef_`, `band_coef_` (one number per marker) and
    `intercept_`. With a gap in marker x replaced by `fill_`:

        t = asinh((x - center_) / scale_)
        log odds = intercept_ + sum(coef_ * t + band_coef_ * abs(t))

    `PanelModel()` suits samples that did not choose the panel. On those that did, it is overconfident, since
    it cannot know how many markers were tried. The three options carry that knowledge over from the search:
    `PanelModel(**classifier.model_.get_params())`, whose values are plain JSON, refits to the same model.
    `trust` multiplies each marker's effect, `is_banded` says which markers have a V shape, and `calibration`
    is the slope and intercept on the standardised score.
    """

    name_in_results = OwnClassifier.AUTO.value

    def __init__(
        self,
        *,
        trust: Sequence[float] | None = None,
        is_banded: Sequence[bool] | None = None,
        calibration: Sequence[float] | None = None,
    ) -> None:
        self.trust = trust
        self.is_banded = is_banded
        self.calibration = calibration

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, sites: ArrayLike | None = None) -> Self:
        """Learn the scaling and the weights. `groups` are subjects and `sites` are batches or cohorts."""
        values, is_case, subjects, site_numbers = self._training_data(X, y, groups, sites)
        self._check_options(values.shape[1])
        markers, design = Markers.learn(values), Design.of(is_case, subjects, site_numbers)
        is_banded = None if self.is_banded is None else np.array(self.is_banded, dtype=bool)
        terms = learn_terms(Shapes.of(markers.scaled), design, is_banded)
        discriminant = Discriminant.of(terms, design)
        weights = discriminant.weights(terms.correlation * (1.0 if self.trust is None else np.array(self.trust)))
        scores, factor, offset = discriminant.standard_score(weights)
        slope, intercept = (
            calibrate(scores - factor * discriminant.optimism(), design)
            if self.calibration is None
            else self.calibration
        )
        self.fill_, self.center_, self.scale_ = markers.center, markers.center, markers.scale
        self.coef_ = slope * factor * weights * terms.slope
        self.band_coef_ = slope * factor * weights * terms.bend
        self.intercept_ = intercept + slope * offset
        self.formula_ = Arcsinh(
            centres=self.center_,
            factors=1 / self.scale_,
            intercept=float(self.intercept_),
            is_log_odds=True,
            weights=self.coef_,
            band_weights=self.band_coef_,
        )
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The log odds of `classes_[1]`."""
        values = self._new_data(X)
        return self.formula_.decision_function(np.where(np.isnan(values), self.fill_, values))

    def _check_options(self, n_markers: int) -> None:
        if n_markers > MOST_MARKERS:
            raise AnalysisError(
                f"PanelModel takes at most {MOST_MARKERS:,} markers and got {n_markers:,}. "
                "Choose a panel with PanelClassifier."
            )
        for name, length in (("trust", n_markers), ("is_banded", n_markers), ("calibration", 2)):
            if (given := getattr(self, name)) is not None and np.shape(given) != (length,):
                raise AnalysisError(f"{name} must hold {length} values for this panel, not {given!r}.")
