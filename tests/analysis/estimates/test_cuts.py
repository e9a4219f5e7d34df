from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit

from panelhouse.analysis.cuts import Cut
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.nested import nested
from panelhouse.analysis.estimates.selection import select
from panelhouse.analysis.models.model import fit_model
from panelhouse.analysis.steps import Recipe
from tests.analysis.cohorts import by, loocv, synthetic


def rates(rule, *, method="auto", share=0.5, n=120):
    """Sensitivity and specificity in new samples, as means over training cohorts."""
    new, found = synthetic(2000, 60, effect=1.0, seed=99), []
    for seed in range(20):
        procedure = by(method, 2, recipe=Recipe(cut=rule and Cut.parse(rule)))
        model, _ = select(synthetic(n, 60, effect=1.0, share=share, seed=seed), procedure).model(0)
        called = model.predict(new).predicted_case
        found.append([called[new.is_case].mean(), 1 - called[~new.is_case].mean()])
    return np.mean(found, axis=0)


def test_by_default_both_classes_weigh_the_same_whatever_their_sizes():
    sensitivity, specificity = rates(None, share=0.12, n=200)
    assert sensitivity == pytest.approx(specificity, abs=0.06)


@pytest.mark.parametrize("method", ["auto", "svmtfs"])
def test_a_chosen_sensitivity_or_specificity_holds_in_new_samples(method):
    assert rates("sensitivity=0.9", method=method)[0] == pytest.approx(0.9, abs=0.03)
    assert rates("Specificity = 95%", method=method)[1] == pytest.approx(0.95, abs=0.03)


def test_a_risk_is_a_cut_on_the_probability():
    model = fit_model(synthetic(), [0, 1], classifier="auto", recipe=Recipe(cut=Cut.parse("risk=0.2")))
    assert model.threshold == pytest.approx(logit(0.2))


@pytest.mark.parametrize("classifier", ["auto", "SVM", "Logistic", "SMO"])
@pytest.mark.parametrize("rule", [None, "balanced", "risk=0.9", "sensitivity=0.999"])
def test_no_model_calls_all_its_training_samples_one_class(classifier, rule):
    cohort = synthetic(60, 2, markers=0, share=0.1)
    model = fit_model(cohort, [0, 1], classifier=classifier, recipe=Recipe(cut=rule and Cut.parse(rule)))
    assert 0 < model.predict(cohort).predicted_case.sum() < 60


def test_the_svms_quick_refits_make_the_calls_of_its_models():
    cohort = synthetic(30, 3, markers=0, share=0.15)
    calls = [
        fit_model(cohort.rows(np.arange(30) != row), [0, 1, 2]).predict(cohort).predicted_case[row] for row in range(30)
    ]
    assert loocv(cohort, [0, 1, 2]).predictions.predicted_case.tolist() == calls
    assert any(calls)
    assert not loocv(cohort, [0, 1, 2], recipe=Recipe(cut=Cut.parse("own"))).predictions.predicted_case.any()


def test_the_cut_is_learned_inside_each_fold():
    procedure = by(recipe=Recipe(cut=Cut.parse("sensitivity=0.9")))
    cohort = synthetic(200, effect=1.0)
    metrics = nested(cohort, procedure, repeats=1).estimate.metrics
    assert metrics["sensitivity"] == pytest.approx(0.9, abs=0.05)
    assert metrics["balanced_accuracy"] == pytest.approx((metrics["sensitivity"] + metrics["specificity"]) / 2)
    assert nested(cohort, replace(procedure, recipe=Recipe()), repeats=1).estimate.metrics["sensitivity"] < 0.85


@pytest.mark.parametrize("text", ["0.5", "risk", "risk=1", "sensitivity=90", "youden", "balanced=0.5", "risk=nan"])
def test_a_bad_rule_is_named(text):
    with pytest.raises(AnalysisError, match="Give balanced"):
        Cut.parse(text)
