"""The model of method `auto` for a fixed panel, where the outcome is a time, a number or several classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.auto.calibration import LEAST_SLOPE
from panelhouse.analysis.auto.discriminant import Discriminant
from panelhouse.analysis.auto.regression import Regression
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.formulas import Arcsinh
from panelhouse.analysis.likelihoods import Likelihood
from panelhouse.analysis.models.plain import fit_terms
from panelhouse.analysis.training import by_site, linked_fields, predictors_of, site_offsets


class Fitted(NamedTuple):
    formula: Arcsinh
    honest_scores: Floats
    site_offsets: dict[str, Floats]


def fit_outcome(train: Cohort, trust: Sequence[float] | None, drift: float, held_out: Sequence[float] | None) -> Fitted:
    """The outcome's own likelihood is maximised over the discriminants' scores, as they would be in new samples.

    `trust` has the markers' shares for one response after another.
    """
    responses, n_markers = predictors_of(train), train.values.shape[1]
    if trust is not None and len(trust) != len(responses) * n_markers:
        raise AnalysisError(f"The panel was selected for another outcome than {train.name} has. Select it again.")
    regressions = [Regression.of(each) for each in responses]
    shares = [None] * len(responses) if trust is None else np.reshape(trust, (len(responses), -1))
    discriminants = [
        Discriminant.of(train.values, regression, share, drift)
        for regression, share in zip(regressions, shares, strict=True)
    ]
    first, likelihood = discriminants[0], train.outcome.likelihood(regressions[0].weights)
    weights = np.column_stack([each.standard_weights(np.arange(n_markers)) for each in discriminants])
    if held_out is None:
        believed = [own @ each.believed for own, each in zip(weights.T, discriminants, strict=True)]
        seen = [own @ each.effects.slope for own, each in zip(weights.T, discriminants, strict=True)]
        held_out = float(np.clip(sum(believed) / (sum(seen) or 1.0), 0, 1)), 1.0

    offsets = site_offsets(first.damped, responses[0])
    adjusted = first.damped - offsets[responses[0].sites]
    mean = np.average(adjusted, axis=0, weights=likelihood.weights)
    if len(responses) > 1:
        weights = weights @ fit_terms(likelihood, (adjusted - mean) @ weights, 1.0)[0]
    scores = (adjusted - mean) @ weights

    kept, spread = held_out
    root, residuals = np.sqrt(likelihood.weights)[:, None], np.column_stack([each.residual for each in regressions])
    separation = residuals @ np.linalg.lstsq(root * residuals, root * scores, rcond=1e-9)[0]
    honest = spread * (scores - (1 - kept) * separation)
    slope, intercepts = _calibrate(likelihood, honest)

    weights, intercepts = slope * weights, intercepts - slope * mean @ weights
    fields = linked_fields(
        train.outcome, likelihood, slope * scores + mean @ weights, weights * first.spreads[:, None], intercepts
    )
    formula = Arcsinh(
        centres=first.centres, factors=1 / first.spreads, band_weights=np.zeros_like(fields["weights"]), **fields
    )
    own_weights = fields["weights"].T / first.spreads
    honest, _ = likelihood.in_own_unit(slope * honest, intercepts)
    honest = honest.reshape(-1, *own_weights.shape[:-1]) + own_weights @ mean + formula.intercept
    return Fitted(formula, honest, by_site(train, offsets @ own_weights.T))


def _calibrate(likelihood: Likelihood, scores: Floats) -> tuple[float, Floats]:
    """One slope, with a standard normal prior, and an intercept for each score. The scores have mean 0."""
    width = likelihood.n_scores
    constants = np.tile(np.eye(width), (len(scores), 1, 1))
    found = likelihood.maximise(np.dstack([scores, constants]), np.r_[1.0, np.zeros(width)])
    if found[0] >= LEAST_SLOPE:
        return float(found[0]), found[1:]
    return LEAST_SLOPE, likelihood.maximise(constants, np.zeros(width))
