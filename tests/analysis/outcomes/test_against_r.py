"""R's `survival` with tied times, `lm`, and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mean_absolute_error, roc_auc_score

from panelhouse.analysis.estimates.summary import Answer, summarise
from panelhouse.analysis.linear import least_squares
from panelhouse.analysis.links import Hazard, Identity
from panelhouse.analysis.metrics.survival import harrell, kaplan_meier
from panelhouse.analysis.models.plain import PlainModel
from panelhouse.analysis.vocabulary import Protocol
from tests.analysis.frozen_outcomes import OUTCOMES, TABLE, VALUES, R, cohort_of

TERMS = TABLE[["x1", "x2", "age"]].to_numpy()
ADJUSTERS = np.column_stack([np.ones(len(TABLE)), TABLE["age"]])
WITH_GAPS = VALUES.copy()
WITH_GAPS[:7, 4] = np.nan
HAZARD = Hazard(horizon=5.0, baseline=0.5, cuts=(-0.5, 0.5))


def formula(family, ridge=0.0):
    return PlainModel(ridge).fit_outcome(cohort_of(family).with_values(TERMS)).formula_


def frozen(cohort, scores):
    answer = Answer(0, 0, np.arange(len(cohort)), scores)
    return summarise(cohort, [answer], Protocol.TRANSFER, classifier="given", is_corrected=False)


def test_the_cox_model_and_its_risks_equal_coxph():
    found = formula("cox")
    assert found.weights == pytest.approx(R["cox"], rel=1e-5)
    assert found.scores(TERMS).probability == pytest.approx(R["risk_by_5"], abs=1e-5)
    assert np.unique(found.scores(TERMS).details["predicted_group"], return_counts=True)[1].tolist() == [27, 27, 26]


def test_the_linear_model_equals_lm():
    assert formula("gaussian").scores(TERMS).score == pytest.approx(R["lm"], rel=1e-6)


def test_the_multinomial_model_equals_scikit_learns():
    expected = LogisticRegression(tol=1e-10, solver="newton-cholesky").fit(TERMS, TABLE["class"]).predict_proba(TERMS)
    assert formula("multinomial", 1.0).scores(TERMS).details["class_probabilities"] == pytest.approx(expected, abs=1e-5)


def test_each_features_hazard_ratio_equals_coxph():
    found, (size, se, p_value) = OUTCOMES["cox"].effect_sizes(WITH_GAPS, ADJUSTERS), np.transpose(R["cox_each"])
    spreads = np.nanstd(WITH_GAPS, axis=0, ddof=1)
    assert found.size == pytest.approx(size * spreads, abs=1e-5)
    assert np.sqrt(found.variance) == pytest.approx(se * spreads, rel=1e-4)
    assert 2 * ndtr(-np.abs(found.size) / np.sqrt(found.variance)) == pytest.approx(p_value, abs=1e-4)


def test_a_feature_that_orders_the_events_perfectly_or_is_constant_has_no_hazard_ratio():
    outcome = replace(OUTCOMES["cox"], time=np.arange(80.0))
    values = np.column_stack([-outcome.time, np.ones(80), VALUES[:, 0]])
    assert np.isnan(outcome.effect_sizes(values, ADJUSTERS).size).tolist() == [True, True, False]


def test_each_features_correlation_follows_from_lm():
    slope, se, _ = np.transpose(R["lm_each"])
    fits = least_squares(WITH_GAPS, np.column_stack([ADJUSTERS, TABLE["number"]]))
    assert fits.coefficient == pytest.approx(slope, abs=1e-6)
    found = OUTCOMES["gaussian"].effect_sizes(WITH_GAPS, ADJUSTERS)
    t = slope / se
    assert np.tanh(found.size) == pytest.approx(t / np.sqrt(t**2 + found.n_subjects - 3), abs=1e-5)
    assert found.variance == pytest.approx(1 / (found.n_subjects - 4))


def test_harrells_c_and_its_error_equal_concordance_with_tied_times_and_scores():
    found = harrell(frozen(cohort_of("cox"), HAZARD.read(VALUES[:, 0].round())).predictions)
    assert [found.value, np.linalg.norm(found.influence)] == pytest.approx(R["concordance"], rel=1e-5)


def test_the_scores_hazard_ratio_equals_coxph():
    found = frozen(cohort_of("cox"), HAZARD.read(VALUES[:, 0])).metrics.with_interval("hazard_ratio")
    assert found == pytest.approx(R["hazard_ratio"], rel=1e-5)


def test_kaplan_meier_equals_survfit():
    times, survival, low, high, n_at_risk = kaplan_meier(OUTCOMES["cox"].time, OUTCOMES["cox"].is_case)
    expected = np.array(R["kaplan_meier"])
    found = np.column_stack([times, survival, n_at_risk, low, high])[np.isin(times, expected[:, 0])]
    assert found == pytest.approx(expected, abs=1e-6)


def test_the_auc_at_the_horizon_weighs_events_by_the_censoring():
    cohort = cohort_of("cox")
    time, is_event = cohort.outcome.time, cohort.outcome.is_case
    followed = [np.prod([1 - np.mean((~is_event & (time == t))[time >= t]) for t in range(int(own))]) for own in time]
    is_known = (time > 5) | is_event
    weights = np.where(time > 5, 1.0, 1 / np.array(followed))[is_known]
    expected = roc_auc_score(time[is_known] <= 5, VALUES[is_known, 0], sample_weight=weights)
    assert frozen(cohort, HAZARD.read(VALUES[:, 0])).metrics["auc"] == pytest.approx(expected)


def test_r_squared_is_against_the_training_mean():
    observed, predicted = TABLE["number"].to_numpy(), np.array(R["lm"]) + 1
    found = frozen(cohort_of("gaussian"), Identity(training_mean=18.0).read(predicted)).metrics
    assert found["r2"] == pytest.approx(1 - np.sum((observed - predicted) ** 2) / np.sum((observed - 18) ** 2))
    assert found["mae"] == pytest.approx(mean_absolute_error(observed, predicted))
    assert found["correlation"] == pytest.approx(np.corrcoef(observed, predicted)[0, 1])
