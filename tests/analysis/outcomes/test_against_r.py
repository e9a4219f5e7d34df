"""R's `survival` with tied times, `lm`, pROC and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mean_absolute_error

from panelhouse.analysis.estimates.summary import Answer, summarise
from panelhouse.analysis.linear import least_squares
from panelhouse.analysis.links import Hazard, Identity, Softmax
from panelhouse.analysis.metrics.intervals import Z
from panelhouse.analysis.metrics.several_classes import influences
from panelhouse.analysis.metrics.survival import harrell, kaplan_meier, risk_by
from panelhouse.analysis.models.plain import PlainModel
from panelhouse.analysis.outcomes import Number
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


def test_the_floor_of_its_variance_is_that_of_shuffled_scores():
    predictions, random = frozen(cohort_of("cox"), HAZARD.read(VALUES[:, 0])).predictions, np.random.default_rng(0)
    shuffled = [harrell(replace(predictions, score=random.permutation(80))).value for _ in range(1000)]
    assert harrell(predictions).null_variance == pytest.approx(np.var(shuffled), rel=0.12)


def test_the_scores_hazard_ratio_equals_coxph():
    found = frozen(cohort_of("cox"), HAZARD.read(VALUES[:, 0])).metrics.with_interval("hazard_ratio")
    size, _, high = np.log(R["hazard_ratio"])
    margin = np.hypot(high - size, Z * size / np.sqrt(2 * 80))  # coxph takes the standard deviation as known
    assert np.log(found) == pytest.approx([size, size - margin, size + margin], rel=1e-5)


def test_kaplan_meier_equals_survfit():
    times, survival, low, high, n_at_risk = kaplan_meier(OUTCOMES["cox"].time, OUTCOMES["cox"].is_case)
    expected = np.array(R["kaplan_meier"])
    found = np.column_stack([times, survival, n_at_risk, low, high])[np.isin(times, expected[:, 0])]
    assert found == pytest.approx(expected, abs=1e-6)


def test_the_auc_at_the_horizon_has_the_weights_of_rttright():
    assert frozen(cohort_of("cox"), HAZARD.read(VALUES[:, 0])).metrics["auc"] == pytest.approx(R["auc_by_5"])


def test_the_risk_groups_curves_and_calibration_equal_survfit():
    curves, calibration = frozen(cohort_of("cox"), HAZARD.read(VALUES[:, 0])).tables
    group = np.array([["low", "middle", "high"].index(name) + 1 for name in curves.risk_group])
    found = np.column_stack([group, curves.time, curves.survival, curves.n_at_risk])[curves.time > 0]
    assert found == pytest.approx(np.array(R["risk_groups"]), abs=1e-6)
    found = np.column_stack([calibration.observed, calibration.ci_low, calibration.ci_high])
    assert found == pytest.approx(np.array(R["calibration"]), abs=1e-6)


def test_a_risk_of_0_or_1_has_an_exact_binomial_limit():
    time = np.array([1.0, 2, 6, 7, 8, 9])
    assert risk_by(time, time > 6, 5) == pytest.approx((0, *binomtest(0, 4).proportion_ci()))
    assert risk_by(time, time > 1, 9) == pytest.approx((1, *binomtest(5, 5).proportion_ci()))
    assert risk_by(time, time < 9, 10) is None


def test_the_metrics_of_a_number_equal_lm_and_cor_test():
    link = Identity(training_mean=TABLE["number"].mean())
    found = frozen(cohort_of("gaussian"), link.read(np.array(R["lm"]))).metrics
    assert [found["r2"], found["mae"]] == pytest.approx(R["lm_metrics"], rel=1e-5)
    assert found.with_interval("correlation") == pytest.approx(R["correlation"], abs=0.003)  # t, where R has z


def test_each_classs_auc_and_its_error_equal_proc():
    scores = np.column_stack([VALUES[:, 0], VALUES[:, 3], np.zeros(80)])
    estimate = frozen(cohort_of("multinomial"), Softmax(classes=("p", "q", "r"), shares=(1, 1, 1)).read(scores))
    table, (low, auc, high, error) = estimate.tables[0], np.transpose(R["against_the_rest"])
    is_auc = table.metric == "auc"
    assert table.value[is_auc] == pytest.approx(auc)
    assert estimate.metrics["auc"] == pytest.approx(auc.mean())
    assert np.linalg.norm(influences(estimate.predictions, "pqr"), axis=1) == pytest.approx(error, rel=1e-5)
    # A score interval leans away from 1, and pROC's is symmetric.
    assert table.ci_low[is_auc] == pytest.approx(low - 0.03, abs=0.03)
    assert table.ci_high[is_auc] == pytest.approx(high - 0.01, abs=0.03)


def test_r_squared_of_few_skewed_numbers_is_covered():
    random, cohort = np.random.default_rng(0), cohort_of("gaussian").rows(np.arange(25))
    signal, noise = 0.35 * random.normal(size=(2, 1000, 25))
    observed, predicted, mean = np.exp(signal + noise), np.exp(signal + 0.06), np.exp(0.12)
    truth = 1 - np.mean((observed - predicted) ** 2) / np.mean((observed - mean) ** 2)
    limits = [
        frozen(replace(cohort, outcome=Number(own)), Identity(training_mean=mean).read(score)).metrics.with_interval(
            "r2"
        )
        for own, score in zip(observed, predicted, strict=True)
    ]
    assert 0.92 <= np.mean([low <= truth <= high for _, low, high in limits]) < 0.98


def test_r_squared_is_against_the_training_mean():
    observed, predicted = TABLE["number"].to_numpy(), np.array(R["lm"]) + 1
    found = frozen(cohort_of("gaussian"), Identity(training_mean=18.0).read(predicted)).metrics
    assert found["r2"] == pytest.approx(1 - np.sum((observed - predicted) ** 2) / np.sum((observed - 18) ** 2))
    assert found["mae"] == pytest.approx(mean_absolute_error(observed, predicted))
    assert found["correlation"] == pytest.approx(np.corrcoef(observed, predicted)[0, 1])
