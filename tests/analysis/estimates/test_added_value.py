from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from panelhouse.analysis.cohort import pool_cohorts
from panelhouse.analysis.estimates.left_out import leave_one_cohort_out
from panelhouse.analysis.estimates.nested import nested
from panelhouse.analysis.estimates.next_cohort import after_leaving_out
from panelhouse.analysis.estimates.transfer import train_on, transfer
from panelhouse.analysis.estimates.transfer_gain import with_added_value
from panelhouse.analysis.metrics.roc import compare_aucs
from panelhouse.wording import word
from tests.analysis.cohorts import by, synthetic


def with_age(n, *, markers, of_age=0, seed=0):
    """Cases are one deviation older, and each marker is one deviation higher."""
    cohort = synthetic(n, 20, markers=markers, effect=1.0, seed=seed)
    age = cohort.is_case + np.random.default_rng([seed, 1]).standard_normal(n)
    cohort.values[:, 10 : 10 + of_age] += 2 * age[:, None]
    return replace(cohort, covariates={"age": 70 + 8 * age})


def test_the_gain_is_that_of_the_best_joint_model():
    found = nested(with_age(600, markers=2), by(), repeats=1)
    added = found.estimate.added_value
    assert added.covariates_only.metrics["auc"] == pytest.approx(norm.cdf(np.sqrt(1 / 2)), abs=0.04)
    assert added.combined.metrics["auc"] == pytest.approx(norm.cdf(np.sqrt(3 / 2)), abs=0.03)
    assert 0 < added.ci_low < added.gain < added.ci_high
    assert "The panel adds" in word(found.result)


def test_markers_of_age_add_nothing():
    results = [nested(with_age(100, markers=0, of_age=3, seed=seed), by(), repeats=1) for seed in range(10)]
    assert np.mean([each.estimate.added_value.gain for each in results]) == pytest.approx(0, abs=0.03)
    assert not any("The panel adds" in word(each.result) for each in results)


@pytest.mark.parametrize("classifier", ["auto", "SVM"])
def test_a_transfers_gain_is_delongs_test_of_two_frozen_models(classifier):
    trained, test = train_on(with_age(200, markers=2), [0, 1], classifier=classifier), with_age(200, markers=2, seed=1)
    added = with_added_value(transfer(trained, test), trained, test, 0).frozen.added_value
    expected = compare_aucs(added.combined, added.covariates_only)
    assert (added.gain, added.ci_low, added.p_value) == pytest.approx(
        (expected.value, expected.ci_low, expected.p_value)
    )
    assert added.gain > 0

    one = test.rows(np.arange(20))
    alone = with_added_value(transfer(trained, one), trained, one, 0).frozen.added_value
    np.testing.assert_allclose(alone.combined.predictions.score, added.combined.predictions.score[:20])
    without = replace(test, covariates={})
    assert with_added_value(transfer(trained, without), trained, without, 0).frozen.added_value is None


def test_the_size_curve_rises_with_each_true_marker_and_all_features_beat_a_small_panel():
    sizes = nested(synthetic(300, 40, markers=30, effect=0.5), by("auto", 3), repeats=1).sizes
    assert (sizes.size, sizes.is_all_features) == ([1, 2, 3, 40], [False, False, False, True])
    assert (np.diff(sizes.value) > 0).all()
    assert sizes.value[-1] == pytest.approx(norm.cdf(np.sqrt(30 / 8)), abs=0.03)


def test_markers_of_age_add_nothing_where_one_pooled_cohort_has_no_ages():
    cohorts = [replace(with_age(200, markers=0, of_age=3, seed=seed), name=f"c{seed}") for seed in range(3)]
    pooled = pool_cohorts([*cohorts[:2], replace(cohorts[2], covariates={})], name="pooled")
    added = nested(pooled, by(), repeats=1).estimate.added_value
    assert len(added.combined.predictions.sample) == 400
    assert added.gain == pytest.approx(0, abs=0.015)
    _, headline = after_leaving_out(pooled, [each.frozen for each in leave_one_cohort_out(pooled, by())])
    assert headline.outlooks["auc"].mean[0] > 0.7
    assert word(headline).startswith("The panel is not shown to add")
