"""The model of method `auto` for a fixed panel and any outcome. `model.py` gives it scikit-learn's contract."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.auto.calibration import calibrate, calibrate_by_likelihood
from panelhouse.analysis.auto.discriminant import Discriminant
from panelhouse.analysis.auto.regression import Predictors, Regression
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.formulas import Arcsinh
from panelhouse.analysis.models.plain import OwnModel, fit_terms
from panelhouse.analysis.tasks import single_threaded
from panelhouse.analysis.training import by_site, linked_fields, predictors_of, site_offsets
from panelhouse.analysis.vocabulary import OwnClassifier

MOST_MARKERS = 2000


@dataclass(kw_only=True, eq=False, repr=False)
class AutoModel(OwnModel):
    """The settings are those of `PanelModel`. `trust` has the markers' shares for one response after another."""

    name_in_results = OwnClassifier.AUTO.value

    trust: Sequence[float] | None = None
    drift: float = 0.0
    held_out: Sequence[float] | None = None

    @single_threaded()
    def fit_outcome(self, train: Cohort) -> Self:
        predictors = predictors_of(train)
        if self.trust is not None and len(self.trust) != len(predictors.responses) * train.values.shape[1]:
            raise AnalysisError(f"The panel was selected for another outcome than {train.name} has. Select it again.")
        if train.has_two_classes:
            offsets = self._fit_classes(train.values, predictors)
        else:
            offsets = self._fit_linked(train, predictors)
        self.site_offsets_ = by_site(train, offsets)
        return self

    def _fit_classes(self, values: Floats, predictors: Predictors) -> Floats:
        """Returns how far each site's score lies above that of the average site."""
        discriminant, [weights] = self._discriminant(values, predictors)
        regression, damped = discriminant.regression, discriminant.damped
        scores, [contrast] = weights @ damped.values, regression.contrasts
        means = levels = site_offsets(scores[:, None], predictors)[:, 0]
        if len(means) > 1:
            levels = means - regression.site_responses[0] * (contrast @ scores)
        separation = contrast @ (scores - levels[predictors.sites])
        kept, spread = self.held_out or (weights @ discriminant.believed[0] / (separation or 1.0), 1.0)

        # A site's cases explain its mean only by the separation that holds, or noise would score its share of cases.
        offsets = means + min(max(kept, 0.0), 1.0) * (levels - means)
        scores = scores - offsets[predictors.sites]

        # The training scores as they would be in new samples: less far apart, and more spread.
        mean = scores @ regression.weights / regression.size
        honest = mean + spread * (scores - mean - (1 - kept) * separation * regression.residuals[0])
        prior, slope, middle = calibrate(honest, predictors.responses[0] > 0, regression.weights)
        intercept = prior - slope * middle
        self.honest_scores_ = intercept + slope * honest
        self.formula_ = Arcsinh(
            centres=damped.centres,
            factors=1 / damped.spreads,
            intercept=intercept,
            threshold=prior,
            is_log_odds=True,
            weights=slope * weights * damped.spreads,
            band_weights=np.zeros_like(weights),
        )
        return slope * offsets

    def _fit_linked(self, train: Cohort, predictors: Predictors) -> Floats:
        """The outcome's own likelihood is maximised over the discriminants' scores, as they would be in new samples."""
        discriminant, by_response = self._discriminant(train.values, predictors)
        regression, damped, weights = discriminant.regression, discriminant.damped, by_response.T
        likelihood = train.outcome.likelihood(regression.weights)
        believed, seen = (by_response * discriminant.believed).sum(), (by_response * discriminant.effects.slope).sum()
        kept, spread = self.held_out or (np.clip(believed / (seen or 1.0), 0, 1), 1.0)

        offsets = site_offsets(damped.values.T, predictors)
        adjusted = damped.values.T - offsets[predictors.sites]
        mean = regression.weights @ adjusted / regression.size
        if len(by_response) > 1:
            weights = weights @ fit_terms(likelihood, (adjusted - mean) @ weights, 1.0)[0]
        scores = (adjusted - mean) @ weights

        root, residuals = np.sqrt(regression.weights)[:, None], regression.residuals.T
        separation = residuals @ np.linalg.lstsq(root * residuals, root * scores, rcond=1e-9)[0]
        honest = spread * (scores - (1 - kept) * separation)
        slope, intercepts = calibrate_by_likelihood(likelihood, honest)

        weights, intercepts = slope * weights, intercepts - slope * mean @ weights
        sums = slope * scores + mean @ weights
        fields = linked_fields(train.outcome, likelihood, sums, weights * damped.spreads[:, None], intercepts)
        self.formula_ = Arcsinh(
            centres=damped.centres, factors=1 / damped.spreads, band_weights=np.zeros_like(fields["weights"]), **fields
        )
        own_weights = fields["weights"].T / damped.spreads
        honest, _ = likelihood.in_own_unit(slope * honest, intercepts)
        self.honest_scores_ = honest.reshape(-1, *own_weights.shape[:-1]) + own_weights @ mean + self.formula_.intercept
        return np.asarray(offsets @ own_weights.T)

    def _discriminant(self, values: Floats, predictors: Predictors) -> tuple[Discriminant, Floats]:
        """With its weights."""
        n_markers = values.shape[1]
        if n_markers > MOST_MARKERS:
            raise AnalysisError(
                f"PanelModel takes at most {MOST_MARKERS:,} markers and got {n_markers:,}. "
                "Choose a panel with PanelClassifier."
            )
        trust = None if self.trust is None else np.array(self.trust, dtype=float).reshape(-1, n_markers)
        discriminant = Discriminant.of(values.T.copy(), Regression.of(predictors), trust, self.drift)
        return discriminant, discriminant.weights_and_scores(np.arange(n_markers))[0]
