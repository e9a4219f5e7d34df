from dataclasses import replace

import numpy as np
import pytest

from panelhouse.analysis.models.equation import Form, equation_of
from panelhouse.analysis.models.model import fit_model
from panelhouse.analysis.steps import Recipe
from tests.analysis.cohorts import synthetic


def _cohort(seed):
    return replace(synthetic(60, 4, markers=2, seed=seed, covariates=True), batches=np.resize(["a", "b", "c"], 60))


@pytest.mark.parametrize("batches", [False, True])
@pytest.mark.parametrize("classifier", ["Logistic", "auto", "lasso"])
def test_the_terms_add_up_to_the_score_of_new_samples(classifier, batches):
    model = fit_model(_cohort(0), range(4), classifier=classifier, recipe=Recipe(batches=batches))
    new = replace(_cohort(1), batches=None)
    values = dict(zip(new.feature_ids.tolist(), new.values.T, strict=True))
    values |= {"(intercept)": 1, "age": new.covariates["age"], "sex=male": new.covariates["sex"] == "male"}
    equation, score = equation_of(model, new.feature_ids.tolist()), 0
    for term in equation.terms:
        x = values[term.feature_id or term.term]
        if term.centre is not None:
            x = np.arcsinh((x - term.centre) * term.factor)
        score += term.coefficient * (np.abs(x) if term.form == Form.ABSOLUTE_ASINH else x)
    assert score == pytest.approx(model.predict(new).score)
    assert ((score > equation.threshold) == model.predict(new).predicted_case).all()


def test_a_radial_svm_has_no_equation():
    assert equation_of(fit_model(_cohort(0), [0, 1]), ["a", "b"]) is None
