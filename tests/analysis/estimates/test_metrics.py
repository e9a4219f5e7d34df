from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.metrics.curves import (
    calibration,
    decision_curve,
    predictive_values,
    sensitivity_at,
)
from panelhouse.analysis.metrics.roc import GRID, compare_aucs, mean_sensitivity, place
from tests.analysis.cohorts import ORACLE, scored


def tied_scores(seed, n=30):
    rng = np.random.default_rng(seed)
    is_case = rng.permutation(np.arange(n) < rng.integers(3, n - 3))
    return is_case, np.round(rng.normal(size=n) + is_case - 0.3, seed % 3)


@given(seed=st.integers(0, 10**6))
def test_metrics_and_curve_equal_scikit_learns(seed):
    is_case, score = tied_scores(seed)
    estimate, called = scored(is_case, score), score > 0
    ppv, npv = metrics.precision_score(is_case, called), metrics.precision_score(~is_case, ~called)
    expected = {
        "accuracy": metrics.accuracy_score(is_case, called),
        "sensitivity": metrics.recall_score(is_case, called),
        "specificity": metrics.recall_score(~is_case, ~called),
        **{"ppv": ppv, "npv": npv, "fdr": 1 - ppv, "for": 1 - npv},
        "auc": metrics.roc_auc_score(is_case, score),
        "balanced_accuracy": metrics.balanced_accuracy_score(is_case, called),
    }
    assert dict(zip(estimate.metrics.name, estimate.metrics.value, strict=True)) == pytest.approx(expected)
    assert (estimate.metrics.ci_low <= estimate.metrics.value).all()
    assert (estimate.metrics.value <= estimate.metrics.ci_high).all()
    false, true, _ = metrics.roc_curve(is_case, score, drop_intermediate=False)
    np.testing.assert_allclose([estimate.roc.false_positive_rate, estimate.roc.true_positive_rate], [false, true])
    gridded = mean_sensitivity(estimate.predictions, place(estimate.predictions), GRID)
    np.testing.assert_allclose(gridded, np.interp(GRID + 1e-11, false, true), atol=1e-6)


def test_fishers_test_is_that_of_the_confusion_matrix():
    estimate = scored([1] * 10 + [0] * 5, [1] * 8 + [-1] * 6 + [1])
    assert estimate.confusion.fisher_p == pytest.approx(stats.fisher_exact([[8, 1], [2, 4]]).pvalue)


def test_a_frozen_models_proportions_have_exact_intervals():
    estimate = scored([1] * 10 + [0] * 5, [1] * 8 + [-1] * 7)
    assert estimate.metrics.with_interval("sensitivity")[1:] == pytest.approx(stats.binomtest(8, 10).proportion_ci())
    assert (estimate.confusion.false_positives, estimate.confusion.false_negatives) == (0, 2)


def test_delong_interval_and_paired_test_equal_procs():
    data = pd.read_csv(ORACLE / "synthetic_proc_input.csv")
    expected = pd.read_csv(ORACLE / "synthetic_proc_results.csv", index_col=0)
    first, second = (scored(data.is_case, data[name]) for name in ("first", "second"))
    paired = compare_aucs(first, second)
    ours = [
        *(each.metrics.with_interval("auc") for each in (first, second)),
        (paired.value, paired.ci_low, paired.ci_high),
    ]
    np.testing.assert_allclose(ours, expected[["value", "low", "high"]])
    assert paired.p_value == pytest.approx(expected.p_value["difference"])
    assert compare_aucs(first, first).p_value == 1


def test_delong_is_refused_where_it_does_not_hold():
    with pytest.raises(AnalysisError, match="frozen model"):
        compare_aucs(scored(*tied_scores(0), protocol="nested"), scored(*tied_scores(0)))
    with pytest.raises(AnalysisError, match="same samples"):
        compare_aucs(scored(*tied_scores(0)), scored(*tied_scores(0, 20)))


def test_a_second_sample_of_each_subject_does_not_narrow_an_interval():
    is_case, score = tied_scores(1)
    once = scored(is_case, score).metrics
    twice = scored(np.tile(is_case, 2), np.tile(score, 2), subjects=np.tile(np.arange(30).astype(str), 2)).metrics
    np.testing.assert_allclose([twice.ci_low, twice.ci_high], [once.ci_low, once.ci_high])


def test_a_perfect_small_test_set_still_has_an_interval():
    assert 0.7 < scored([0] * 10 + [1] * 10, np.arange(20) - 9.5).metrics.with_interval("auc")[1] < 0.9


def test_resampling_far_below_chance_does_not_rule_chance_out():
    is_case = np.arange(40) < 20
    resampled, frozen = (scored(is_case, 0.5 - is_case, protocol=name).metrics for name in ("loocv", "transfer"))
    assert resampled["accuracy"] == frozen["accuracy"] == 0
    assert resampled.with_interval("accuracy")[2] > 0.5 > frozen.with_interval("accuracy")[2]
    assert resampled.with_interval("fdr")[1] < 0.5


def test_undefined_metrics_are_left_out():
    estimate = scored([0] * 5, [-1.0] * 5)
    assert estimate.metrics.name.tolist() == ["accuracy", "specificity", "npv", "for"]
    assert estimate.roc is None
    with pytest.raises(AnalysisError, match="one class"):
        predictive_values(estimate, 0.1)


def test_calibration_and_net_benefit_follow_their_definitions():
    probability, is_case = np.repeat([0.25, 0.75], 4), [0, 0, 0, 1, 0, 1, 1, 1]
    estimate = scored(is_case, probability - 0.5, probability=probability)
    table, curve = calibration(estimate), decision_curve(estimate)
    assert table.predicted.tolist() == table.observed.tolist() == [0.25, 0.75]
    assert table.brier_score == pytest.approx(metrics.brier_score_loss(is_case, probability))
    assert curve.net_benefit[curve.risk == 0.6] == pytest.approx(3 / 8 - 1 / 8 * 1.5)
    np.testing.assert_allclose(curve.net_benefit[:24], curve.treat_all[:24])
    assert calibration(replace(estimate, predictions=replace(estimate.predictions, probability=None))) is None


def test_other_thresholds_and_prevalences():
    estimate = scored([0] * 10 + [1] * 10, np.r_[np.arange(10) - 7.5, np.arange(10)])
    value, low, high = sensitivity_at(estimate, 0.9).with_interval("sensitivity")
    assert low < value == pytest.approx(0.9)
    assert high > 0.9
    rare = predictive_values(estimate, 0.1)
    assert rare.value == pytest.approx([0.09 / (0.09 + 0.18), 0.72 / (0.72 + 0.01)])
    assert (rare.ci_low < rare.value).all()
    assert (rare.value < rare.ci_high).all()
    perfect = predictive_values(scored([0, 0, 1, 1], [-1, -1, 1, 1]), 0.1).with_interval("ppv")
    assert perfect[1] < 0.2 < perfect[0] == perfect[2] == 1
    with pytest.raises(AnalysisError, match="not 90"):
        sensitivity_at(estimate, 90)
