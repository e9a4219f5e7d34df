from dataclasses import replace

import numpy as np
import pytest

from panelhouse.analysis.estimates.selection import Procedure, select
from panelhouse.analysis.methods import make_method
from panelhouse.analysis.models.equation import equation_of
from panelhouse.analysis.models.model import fit_model
from panelhouse.analysis.steps import Recipe
from panelhouse.analysis.vocabulary import Form
from tests.analysis.cohorts import synthetic
from tests.analysis.frozen_outcomes import cohort_of


def _cohort(seed):
    return replace(synthetic(60, 4, markers=2, seed=seed, covariates=True), batches=np.resize(["a", "b", "c"], 60))


def _score(terms, values):
    score = 0
    for term in terms:
        x = values[term.feature_id or term.term]
        if term.centre is not None:
            x = np.arcsinh((x - term.centre) * term.factor)
        score += term.coefficient * (np.abs(x) if term.form == Form.ABSOLUTE_ASINH else x)
    return score


@pytest.mark.parametrize("batches", [False, True])
@pytest.mark.parametrize("classifier", ["Logistic", "auto", "lasso"])
def test_the_terms_add_up_to_the_score_of_new_samples(classifier, batches):
    model = fit_model(_cohort(0), range(4), classifier=classifier, recipe=Recipe(batches=batches))
    new = replace(_cohort(1), batches=None)
    values = dict(zip(new.feature_ids.tolist(), new.values.T, strict=True))
    values |= {"(intercept)": 1, "age": new.covariates["age"], "sex=male": new.covariates["sex"] == "male"}
    equation = equation_of(model, new.feature_ids.tolist())
    score = _score(equation.terms, values)
    assert score == pytest.approx(model.predict(new).score)
    assert ((score > equation.threshold) == model.predict(new).predicted_case).all()


def test_a_radial_svm_has_no_equation():
    assert equation_of(fit_model(_cohort(0), [0, 1]), ["a", "b"]) is None


@pytest.mark.parametrize("method", ["auto", "lasso"])
def test_each_of_several_classes_has_its_own_terms(method):
    cohort = cohort_of("multinomial")
    model, markers = select(cohort, Procedure(make_method(method, 3))).model(seed=0)
    values = dict(zip(cohort.feature_ids.tolist(), cohort.values.T, strict=True)) | {"(intercept)": 1}
    terms = equation_of(model, markers.feature_ids.tolist()).terms
    classes = sorted({term.class_name for term in terms})
    scores = [_score([term for term in terms if term.class_name == name], values) for name in classes]
    assert np.column_stack(scores) == pytest.approx(model.predict(cohort).score)
