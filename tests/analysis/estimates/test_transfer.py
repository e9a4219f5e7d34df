from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from panelhouse.analysis.cohort import pool_cohorts
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.left_out import leave_one_cohort_out
from panelhouse.analysis.estimates.transfer import other_diagnoses, train_on, transfer
from panelhouse.analysis.models.shift import cohort_shift
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.steps.base import UNCORRECTED
from panelhouse.wording import word
from tests.analysis.cohorts import by, ray, synthetic, transferred

PANEL = [0, 1, 2]


def pair(shift=0.0, share=0.5, covariates=False):
    test = synthetic(50, markers=8, share=share, seed=1, name="second", covariates=covariates)
    return synthetic(60, markers=8, covariates=covariates), replace(test, values=test.values + shift)


def test_rays_five_proteins_give_the_reference_figures(shared):
    train, test = ray(shared, "train"), ray(shared, "test_ad")
    panel = np.flatnonzero(np.isin(train.feature_ids, ["IL-1a_1", "IL-3_1", "EGF_1", "TNF-a_1", "GCSF_1"]))
    result = transferred(train, test, panel)
    assert result.frozen.confusion.false_positives + result.frozen.confusion.false_negatives == 4
    assert result.frozen.metrics.with_interval("auc") == pytest.approx((0.9971, 0.9921, 1), abs=5e-5)
    for other in (test, ray(shared, "test_mci")):
        assert not transferred(train, other, panel).shift.is_detected
        assert not cohort_shift(train, other).is_detected


@pytest.mark.parametrize("share", [0.2, 0.5, 0.8])
def test_another_share_of_cases_is_no_shift(share):
    result = transferred(*pair(share=share), PANEL)
    assert result.aligned is None
    assert not result.frozen.is_uncalibrated


@pytest.mark.parametrize("share", [0.2, 0.5, 0.8])
def test_a_shift_is_marked_and_aligned_at_any_share_of_cases(share):
    result = transferred(*pair(4.0, share), PANEL, classifier="auto")
    assert result.frozen.is_uncalibrated
    assert result.frozen.metrics["specificity"] == 0
    assert result.aligned.metrics["accuracy"] >= 0.9
    assert "uncalibrated" in word(result.result)


def test_alignment_overcomes_a_threshold_that_leans_on_the_training_share():
    train, test = synthetic(60, markers=8, share=0.7), pair(4.0)[1]
    timid, unshifted = LogisticRegression(C=0.02, random_state=0), pair()[1]
    assert transferred(train, unshifted, PANEL, classifier=timid).frozen.metrics["accuracy"] < 0.8
    assert transferred(train, test, PANEL, classifier=timid).aligned.metrics["accuracy"] >= 0.9


def test_small_shifts_in_one_direction_add_up():
    train, test = (synthetic(300, markers=8, effect=1.0, seed=seed) for seed in (0, 1))
    shift = transferred(train, replace(test, values=test.values + 0.45), range(8)).shift
    assert shift.is_detected
    assert not shift.is_shifted.any()


def test_alignment_reads_no_labels_and_the_frozen_model_no_other_sample():
    train, test = pair(4.0, covariates=True)
    first, second = (
        transferred(train, each, PANEL, align="levels")
        for each in (test, replace(test, outcome=TwoClasses(~test.is_case)))
    )
    np.testing.assert_array_equal(first.aligned.predictions.score, second.aligned.predictions.score)
    alone = transferred(train, test.rows(np.array([7])), PANEL).frozen
    assert alone.predictions.score[0] == pytest.approx(first.frozen.predictions.score[7])


def test_reference_controls_set_the_levels_and_are_not_scored():
    train, test = pair(4.0)
    references = test.sample_ids[~test.is_case][:8].tolist()
    result = transferred(train, test, PANEL, reference_samples=references)
    assert result.aligned.alignment == "reference"
    assert result.aligned.metrics["accuracy"] >= 0.9
    assert set(result.aligned.predictions.sample_id) == set(test.sample_ids) - set(references)
    assert result.frozen.predictions.score == pytest.approx(transferred(train, test, PANEL).frozen.predictions.score)


def test_the_papers_way_removes_the_second_cohorts_own_age_effect():
    train, test = pair(covariates=True)
    steeper = replace(
        test, values=test.values + 0.3 * (test.covariates["age"] - test.covariates["age"].mean())[:, None]
    )
    first, second = (transferred(train, each, PANEL, align="paper") for each in (test, steeper))
    assert second.aligned.protocol == "transfer_aligned"
    np.testing.assert_allclose(first.aligned.predictions.score, second.aligned.predictions.score, atol=1e-6)
    assert second.frozen.metrics["auc"] < second.aligned.metrics["auc"]


def test_an_absent_covariate_is_recorded():
    train, test = pair(covariates=True)
    assert "age is absent" in word(transferred(train, replace(test, covariates={}), PANEL).frozen.notes[0])
    assert not transferred(train, replace(test, covariates={}), PANEL, recipe=UNCORRECTED).frozen.notes


def test_bad_requests_are_named():
    train, test = pair()
    with pytest.raises(AnalysisError, match="no included sample nobody"):
        transferred(train, test, PANEL, reference_samples=["nobody"])
    test.values[:, 1] = np.nan
    with pytest.raises(AnalysisError, match="second has no value for f00001"):
        transferred(train, test, PANEL)


def test_a_marker_of_one_cohort_is_not_chosen_when_that_cohort_is_left_out():
    cohorts = [synthetic(30, markers=1, effect=3.0, seed=seed, name=name) for seed, name in enumerate("abc")]
    cohorts[2].values[:, 5] += 50 * cohorts[2].is_case
    results = leave_one_cohort_out(pool_cohorts(cohorts, name="all"), by("svmfs", max_size=1))
    assert [(each.frozen.cohort, each.frozen.stratum) for each in results] == [("all", name) for name in "abc"]
    assert results[2].feature_ids.tolist() == ["f00000"]
    assert all(sample.startswith("c:") for sample in results[2].frozen.predictions.sample_id)


def test_each_other_diagnosis_has_its_share_of_positive_calls():
    train, others = pair()
    result = other_diagnoses(train_on(train, PANEL), others, np.where(others.is_case, "alike", "unlike"))
    frozen = transferred(train, others, PANEL).frozen.metrics
    assert result.share_positive == pytest.approx([frozen["sensitivity"], 1 - frozen["specificity"]])
    assert result.ci_low[0] == pytest.approx(frozen.with_interval("sensitivity")[1])


def test_alignment_waits_to_be_asked_takes_a_share_and_stays_out_of_the_headline():
    train, test = synthetic(60), synthetic(40, share=0.0, seed=1)
    test = test.with_values(test.values + 4)
    assert transfer(train_on(train, [0, 1]), test).aligned is None
    told = transferred(train, test, [0, 1], align="levels", case_share=0.0)
    assert told.aligned.metrics["accuracy"] == 1
    assert "align" not in word(told.result)


def test_a_shift_with_gaps_is_said_to_affect_the_auc():
    train, test = synthetic(60), synthetic(60, seed=1)
    test.values[:20, 0] = np.nan
    still, moved = (transferred(train, test.with_values(test.values + size), [0, 1]) for size in (0, 3))
    assert moved.frozen.metrics["auc"] != still.frozen.metrics["auc"]
    assert "Gaps in f00000" in word(moved.result)
    assert "Gaps" not in word(still.result)


def test_few_references_leave_a_lab_without_a_shift_nearly_as_it_was():
    train, test = synthetic(200, markers=3, effect=1.0), synthetic(1000, markers=3, effect=1.0, seed=1, name="second")
    controls, losses = test.sample_ids[~test.is_case], []
    for start in range(0, 60, 3):
        result = transferred(
            train, test, PANEL, classifier="auto", reference_samples=controls[start : start + 3].tolist()
        )
        losses.append(result.frozen.metrics["balanced_accuracy"] - result.aligned.metrics["balanced_accuracy"])
    assert np.mean(losses) < 0.02


@pytest.mark.parametrize(("impute", "is_shifted"), [("low", True), ("median", False)])
def test_gaps_that_are_filled_low_shift_the_scores(impute, is_shifted):
    train, test = pair()
    is_gap = np.random.default_rng(0).random(test.values.shape) < 0.5
    test = replace(test, values=np.where(is_gap, np.nan, test.values))
    result = transferred(train, test, PANEL, align="none", recipe=replace(UNCORRECTED, impute=impute))
    assert not result.shift.is_shifted.any()
    assert result.frozen.is_uncalibrated == is_shifted
