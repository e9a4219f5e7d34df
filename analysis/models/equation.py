"""A model's score as a sum of terms that a paper can print."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from panelhouse.analysis.cohort import BATCH
from panelhouse.analysis.formulas import Arcsinh, Formula, Linear
from panelhouse.analysis.links import Hazard, Softmax
from panelhouse.analysis.models.model import Model
from panelhouse.analysis.steps.correct import Correct
from panelhouse.analysis.vocabulary import Form

INTERCEPT = "(intercept)"


@dataclass(frozen=True)
class EquationTerm:
    """The asinh is taken of (value - `centre`) * `factor`."""

    term: str
    form: Form
    coefficient: float
    feature_id: str | None = None
    centre: float | None = None
    factor: float | None = None
    class_name: str | None = None


@dataclass(frozen=True)
class Equation:
    terms: list[EquationTerm]
    threshold: float | None = None
    is_tie_a_case: bool = False
    is_log_odds: bool = False
    horizon: float | None = None
    baseline_hazard: float | None = None


def equation_of(model: Model, feature_ids: Sequence[str]) -> Equation | None:
    """In the markers' values before correction. None for a model that is no such sum, as a radial SVM is not."""
    formula = model.classifier if isinstance(model.classifier, Formula) else getattr(model.classifier, "formula_", None)
    correction = model.pipeline.step(Correct)
    if not (isinstance(formula, Linear) or (isinstance(formula, Arcsinh) and correction is None)):
        return None
    terms = []
    for name, own in _by_class(formula).items():
        found = _linear(own, feature_ids, correction) if isinstance(own, Linear) else _arcsinh(own, feature_ids)
        terms += [replace(term, class_name=name) for term in found]
    if isinstance(formula.link, Hazard):
        return Equation(terms, horizon=formula.link.horizon, baseline_hazard=formula.link.baseline)
    if formula.link:
        return Equation(terms)
    if model.threshold is None:
        return Equation(terms, formula.threshold, formula.is_tie_a_case, formula.is_log_odds)
    return Equation(terms, model.threshold, False, formula.is_log_odds)


def _by_class(formula: Linear | Arcsinh) -> dict[str | None, Linear | Arcsinh]:
    """Each of several classes has a score of its own."""
    if not isinstance(formula.link, Softmax):
        return {None: formula}
    names = [name for name in ("intercept", "weights", "band_weights") if hasattr(formula, name)]
    formulas: dict[str | None, Linear | Arcsinh] = {}
    for index, class_name in enumerate(formula.link.classes):
        own: dict[str, Any] = {name: np.asarray(getattr(formula, name))[..., index] for name in names}
        formulas[class_name] = replace(formula, link=None, **own)
    return formulas


def _linear(formula: Linear, feature_ids: Sequence[str], correction: Correct | None) -> list[EquationTerm]:
    """Standardising and correcting are linear too, so they fold into the coefficients."""
    slopes = formula.weights * formula.factors
    intercept = np.asarray(formula.intercept).item() - slopes @ formula.centres
    terms = [
        EquationTerm(name, Form.VALUE, slope, name) for name, slope in zip(feature_ids, slopes.tolist(), strict=True)
    ]
    if correction is not None:
        for covariate, slope in zip(correction.design.terms, (slopes @ correction.slopes).tolist(), strict=True):
            intercept += slope * covariate.centre
            if correction.uses_batches and covariate.covariate == BATCH:  # a new sample's batch takes the mean
                intercept -= slope * covariate.mean
            else:
                terms.append(EquationTerm(covariate.name, Form.COVARIATE, -slope))
    return [EquationTerm(INTERCEPT, Form.CONSTANT, float(intercept)), *terms]


def _arcsinh(formula: Arcsinh, feature_ids: Sequence[str]) -> list[EquationTerm]:
    terms = [EquationTerm(INTERCEPT, Form.CONSTANT, np.asarray(formula.intercept).item())]
    for index, name in enumerate(feature_ids):
        scaling = name, float(formula.centres[index]), float(formula.factors[index])
        terms.append(EquationTerm(name, Form.ASINH, float(formula.weights[index]), *scaling))
        if formula.band_weights[index]:
            terms.append(EquationTerm(f"|{name}|", Form.ABSOLUTE_ASINH, float(formula.band_weights[index]), *scaling))
    return terms
