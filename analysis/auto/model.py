"""The model of method `auto`, for a fixed panel."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from panelhouse.analysis.arrays import Floats, column_medians
from panelhouse.analysis.auto.calibration import calibrate
from panelhouse.analysis.auto.discriminant import Discriminant
from panelhouse.analysis.auto.estimator import LogOddsClassifier
from panelhouse.analysis.auto.outcome_model import fit_outcome
from panelhouse.analysis.auto.regression import Regression
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.formulas import Arcsinh
from panelhouse.analysis.tasks import single_threaded
from panelhouse.analysis.training import site_offsets
from panelhouse.analysis.vocabulary import OwnClassifier

MOST_MARKERS = 2000


class PanelModel(LogOddsClassifier):
    """A shrunken linear discriminant on damped markers.

    The whole fitted state is `fill_`, `center_`, `scale_`, `coef_` (one number per marker), `intercept_` and
    `threshold_`. With a gap in marker x replaced by `fill_`:

        log odds = intercept_ + sum(coef_ * asinh((x - center_) / scale_))

    `PanelModel()` suits samples that did not choose the panel. On those that did, it is overconfident, since
    it cannot know how many markers were tried. The options carry that knowledge over from the search:
    `PanelModel(**classifier.model_.get_params())`, whose values are plain JSON, refits to the same model.

    Parameters
    ----------
    trust
        The share of each marker's effect that is believed.
    drift
        The variance of a marker's level between cohorts, in the markers' squared unit.
    held_out
        The share of the score's separation that held-out samples keep, and the factor on its spread in them.
    """

    name_in_results = OwnClassifier.AUTO.value

    def __init__(
        self, *, trust: Sequence[float] | None = None, drift: float = 0.0, held_out: Sequence[float] | None = None
    ) -> None:
        self.trust = trust
        self.drift = drift
        self.held_out = held_out

    @single_threaded()
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sites: ArrayLike | None = None,
        covariates: ArrayLike | None = None,
    ) -> Self:
        """Learn the weights, given the `covariates` and within `sites`. The samples of one of `groups` count once."""
        values, predictors = self._training_data(X, y, groups, sites, covariates)
        self._check_options(values.shape[1])
        regression, panel = Regression.of(predictors), np.arange(values.shape[1])
        trust = None if self.trust is None else np.array(self.trust, dtype=float)
        discriminant = Discriminant.of(values, regression, trust, self.drift)
        weights = discriminant.standard_weights(panel)
        scores = discriminant.damped @ weights
        levels = regression.site_levels @ scores
        levels -= levels.mean()
        separation = regression.contrast @ (scores - levels[predictors.sites])
        kept, spread = self.held_out or (weights @ discriminant.believed / (separation or 1.0), 1.0)

        # A site's cases explain its mean only by the separation that holds, or noise would score its share of cases.
        means = site_offsets(scores[:, None], predictors)[:, 0]
        offsets = means + np.clip(kept, 0, 1) * (levels - means)
        scores = scores - offsets[predictors.sites]

        # The training scores as they would be in new samples: less far apart, and more spread.
        mean = np.average(scores, weights=regression.weights)
        honest = mean + spread * (scores - mean - (1 - kept) * separation * regression.residual)
        prior, slope, middle = calibrate(honest, predictors.response > 0, regression.weights)

        self.fill_, self.center_, self.scale_ = column_medians(values), discriminant.centres, discriminant.spreads
        self.coef_ = slope * weights * discriminant.spreads
        self.intercept_, self.threshold_ = prior - slope * middle, prior
        self.honest_scores_ = self.intercept_ + slope * honest
        self.site_offsets_ = self._site_offsets(sites, predictors, slope * offsets)
        self.formula_ = Arcsinh(
            centres=self.center_,
            factors=1 / self.scale_,
            intercept=self.intercept_,
            threshold=self.threshold_,
            is_log_odds=True,
            weights=self.coef_,
            band_weights=np.zeros_like(self.coef_),
        )
        return self

    @single_threaded()
    def fit_outcome(self, train: Cohort) -> Self:
        """For a time to an event, a number or several classes."""
        self.formula_, self.honest_scores_, self.site_offsets_ = fit_outcome(
            train, self.trust, self.drift, self.held_out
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
        for name, length in (("trust", n_markers), ("held_out", 2)):
            given = getattr(self, name)
            if given is not None and np.shape(given) != (length,):
                raise AnalysisError(f"{name} must hold {length} values for this panel, not {given!r}.")
        if not self.drift >= 0:
            raise AnalysisError(f"drift is a variance, and cannot be {self.drift!r}.")
