"""A model's score as a sum of terms that a paper can print."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from panelhouse.analysis.cohort import BATCH
from panelhouse.analysis.formulas import Arcsinh, Formula, Linear
from panelhouse.analysis.links import Softmax
from panelhouse.analysis.models.model import Model
from panelhouse.analysis.steps.correct import Correct

INTERCEPT = "(intercept)"


class Form(StrEnum):
    """What a coefficient multiplies."""

    CONSTANT = "constant"
    VALUE = "value"
    ASINH = "asinh"
    ABSOLUTE_ASINH = "absolute asinh"
    COVARIATE = "covariate"


@dataclass(frozen=True)
class Term:
    """The asinh is taken of (value - `centre`) * `factor`."""

    term: str
    form: Form
    coefficient: float
    feature_id: str | None = None
    centre: float | None = None
    factor: float | None = None


@dataclass(frozen=True)
class Equation:
    terms: list[Term]
    threshold: float | None
    is_tie_a_case: bool
    is_log_odds: bool


def equation_of(model: Model, feature_ids: Sequence[str]) -> Equation | None:
    """In the markers' values before correction. None for a radial SVM or several classes: they are no such sum."""
    formula = model.classifier if isinstance(model.classifier, Formula) else getattr(model.classifier, "formula_", None)
    correction = model.pipeline.step(Correct)
    if formula is None or isinstance(formula.link, Softmax):
        return None
    if isinstance(formula, Linear):
        terms = _linear(formula, feature_ids, correction)
    elif isinstance(formula, Arcsinh) and correction is None:
        terms = _arcsinh(formula, feature_ids)
    else:
        return None
    if formula.link:
        return Equation(terms, None, False, False)
    if model.threshold is None:
        return Equation(terms, formula.threshold, formula.is_tie_a_case, formula.is_log_odds)
    return Equation(terms, model.threshold, False, formula.is_log_odds)


def _linear(formula: Linear, feature_ids: Sequence[str], correction: Correct | None) -> list[Term]:
    """Standardising and correcting are linear too, so they fold into the coefficients."""
    slopes = formula.weights * formula.factors
    intercept = np.asarray(formula.intercept).item() - slopes @ formula.centres
    terms = [Term(name, Form.VALUE, slope, name) for name, slope in zip(feature_ids, slopes.tolist(), strict=True)]
    if correction is not None:
        for covariate, slope in zip(correction.design.terms, (slopes @ correction.slopes).tolist(), strict=True):
            intercept += slope * covariate.centre
            if correction.uses_batches and covariate.covariate == BATCH:  # a new sample's batch takes the mean
                intercept -= slope * covariate.mean
            else:
                terms.append(Term(covariate.name, Form.COVARIATE, -slope))
    return [Term(INTERCEPT, Form.CONSTANT, float(intercept)), *terms]


def _arcsinh(formula: Arcsinh, feature_ids: Sequence[str]) -> list[Term]:
    terms = [Term(INTERCEPT, Form.CONSTANT, np.asarray(formula.intercept).item())]
    for index, name in enumerate(feature_ids):
        scaling = name, float(formula.centres[index]), float(formula.factors[index])
        terms.append(Term(name, Form.ASINH, float(formula.weights[index]), *scaling))
        if formula.band_weights[index]:
            terms.append(Term(f"|{name}|", Form.ABSOLUTE_ASINH, float(formula.band_weights[index]), *scaling))
    return terms
