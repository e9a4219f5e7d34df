"""Calibration, binomial limits and concordance, each against a library or brute force."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss
from statsmodels.duration.survfunc import SurvfuncRight
from statsmodels.stats.proportion import proportion_confint

from panelhouse.analysis.metrics import calibration
from panelhouse.analysis.metrics.intervals import Z, auc_score_interval, auc_variance, proportion_interval
from panelhouse.analysis.metrics.results import PredictionRows
from panelhouse.analysis.metrics.survival import harrell
from panelhouse.analysis.vocabulary import Protocol


def repeated(seed, n=80):
    """Two repeats of three folds, with tied times and scores."""
    random = np.random.default_rng(seed)
    risk, sample = random.normal(size=n), np.tile(np.arange(n), 2)
    due, seen = np.ceil(6 * random.exponential(np.exp(-risk))), random.integers(1, 20, n)
    score = np.round(risk[sample] + random.normal(size=2 * n) / 2, 1)
    return PredictionRows(
        repeat=np.repeat([0, 1], n),
        fold=random.integers(0, 3, 2 * n),
        sample=sample,
        sample_id=sample.astype(str),
        subject=sample,
        is_case=(due <= seen)[sample],
        score=score,
        predicted_case=score > 0,
        probability=expit(score),
        details={"time": np.minimum(due, seen)[sample], "outcome_value": (50 + 3 * risk)[sample]},
    )


def last_term(outcome, terms, subject, **given):
    """Estimating equations give the sandwich error, which is then corrected for the number of subjects."""
    fit, n = sm.GEE(outcome, terms, subject, **given).fit(), len(set(subject))
    return pytest.approx(fit.params[-1] + Z * fit.bse[-1] * np.sqrt(n / (n - 1)) * np.array([0, -1, 1]), abs=1e-5)


def assert_logistic(found, predictions, is_case, weights):
    log_odds, subject = logit(predictions.probability), predictions.subject
    given = {"family": sm.families.Binomial(), "weights": weights}
    assert found.slope == last_term(1.0 * is_case, sm.add_constant(log_odds), subject, **given)
    assert found.intercept == last_term(1.0 * is_case, np.ones(160), subject, offset=log_odds, **given)
    brier = brier_score_loss(is_case, predictions.probability, sample_weight=weights)
    assert found.brier_score[0] == pytest.approx(brier)


def test_calibration_of_classes_equals_statsmodels():
    predictions = repeated(0)
    assert_logistic(calibration.of_probabilities(predictions), predictions, predictions.is_case, np.ones(160))


def test_calibration_of_risks_is_weighted_by_the_censoring():
    predictions = repeated(1)
    time, is_event = predictions.details["time"], predictions.is_case
    curve = SurvfuncRight((time - 0.1 * is_event)[:80], ~is_event[:80])  # at a tied time, events leave first
    followed = np.r_[1.0, curve.surv_prob][np.searchsorted(curve.surv_times, np.minimum(time, 5.5))]
    weights = (is_event | (time > 5)) / followed
    assert_logistic(calibration.of_risks(predictions, 5), predictions, is_event & (time <= 5), weights)


def test_calibration_of_numbers_equals_least_squares():
    predictions = repeated(2)
    predictions = replace(predictions, score=48 + 4 * predictions.score)
    observed, found = predictions.details["outcome_value"], calibration.of_numbers(predictions)
    assert found.slope == last_term(observed, sm.add_constant(predictions.score), predictions.subject)
    assert found.intercept == last_term(observed - predictions.score, np.ones(160), predictions.subject)


def test_separated_classes_have_no_slope_and_one_class_has_no_calibration():
    predictions = repeated(3)
    assert calibration.of_probabilities(replace(predictions, is_case=predictions.score > 0)).slope is None
    assert calibration.of_probabilities(predictions.among(predictions.is_case)) is None


@given(seed=st.integers(0, 10**6))
def test_harrells_c_counts_every_pair_of_one_model(seed):
    predictions = repeated(seed, n=25)
    time, is_event, score = predictions.details["time"], predictions.is_case, predictions.score
    outlives = (time > time[:, None]) | ((time == time[:, None]) & ~is_event)
    pairs = is_event[:, None] & outlives & (predictions.model == predictions.model[:, None])
    assert harrell(predictions).value == pytest.approx(((1 + np.sign(score[:, None] - score)) / 2)[pairs].mean())


@given(hits=st.integers(0, 40), misses=st.integers(1, 40))
def test_binomial_limits_equal_statsmodels(hits, misses):
    for k, n in ((hits, hits + misses), (misses, hits + misses)):
        exact = proportion_interval(k / n, n, Protocol.TRANSFER)[:2]
        assert exact == pytest.approx(proportion_confint(k, n, method="beta"))
        widened = proportion_interval(k / n, n, Protocol.KFOLD)[:2]
        assert widened == pytest.approx(proportion_confint(k / 2, n / 2, method="wilson"), abs=1e-12)


@given(auc=st.integers(0, 100), n_cases=st.integers(1, 50_000), n_controls=st.integers(1, 500))
def test_the_limits_of_an_auc_are_where_the_z_test_starts_to_reject(auc, n_cases, n_controls):
    auc /= 100
    low, high = auc_score_interval(auc, n_cases, n_controls, 2.0)
    assert 0 <= low <= auc <= high <= 1
    assert (low < auc, auc < high) == (auc > 0, auc < 1)
    for limit in (low, high):
        assert (limit - auc) ** 2 == pytest.approx(2 * Z**2 * auc_variance(limit, n_cases, n_controls), abs=1e-11)
