from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier

from panelhouse.analysis import progress
from panelhouse.analysis.cohort import NO_STRATUM
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.validation import Contender, Protocols, Trial, validate
from panelhouse.analysis.models.model import fit_model
from panelhouse.analysis.splits import leave_one_out, random_splits, stratified_folds
from panelhouse.analysis.steps.base import CORRECTED
from panelhouse.analysis.tasks import running_on
from panelhouse.analysis.vocabulary import Normalisation, Protocol
from tests.analysis.cohorts import holdout, kfold, loocv, synthetic
from tests.analysis.steps.test_normalise import intensities


@given(seed=st.integers(0, 10**6), is_paired=st.booleans())
def test_no_split_parts_a_subject(seed, is_paired):
    cohort = synthetic(60, 1, seed=seed)
    subjects = np.random.default_rng(seed).integers(20, size=60) + 100 * cohort.is_case * (not is_paired)
    cohort = replace(cohort, subjects=subjects.astype(str))
    for splits in (
        leave_one_out(cohort),
        stratified_folds(cohort, folds=5, repeats=2, seed=seed),
        random_splits(cohort, splits=5, train_per_class=None, seed=seed),
    ):
        for is_train in splits.is_train:
            assert not set(subjects[is_train]) & set(subjects[~is_train])
            assert not is_train.all()
            assert len(set(cohort.is_case[is_train])) == 2


@given(seed=st.integers(0, 10**6), n=st.integers(12, 50), share=st.floats(0.25, 0.75))
def test_folds_are_balanced_and_test_each_sample_once(seed, n, share):
    cohort = synthetic(n, 1, share=share, seed=seed)
    is_test = ~stratified_folds(cohort, folds=5, repeats=1, seed=seed).is_train
    assert (is_test.sum(axis=0) == 1).all()
    assert np.ptp(is_test[:, cohort.is_case].sum(axis=1)) <= 1
    assert np.ptp(is_test[:, ~cohort.is_case].sum(axis=1)) <= 1


def test_holdout_equals_a_loop_over_libsvm():
    cohort = synthetic(40, 3, effect=1.0, share=0.4)
    estimate = holdout(cohort, [0, 1, 2], splits=20, train_per_class=10)
    table, accuracies, aucs = estimate.predictions, [], []
    for repeat in range(20):
        is_train = ~np.isin(np.arange(40), table.sample[table.repeat == repeat])
        assert np.bincount(cohort.is_case[is_train]).tolist() == [10, 10]
        values = cohort.values / cohort.values[is_train].std(axis=0, ddof=1)
        model = SVC(gamma=1 / 3, tol=1e-7).fit(values[is_train], cohort.is_case[is_train])
        score, truth = model.decision_function(values[~is_train]), cohort.is_case[~is_train]
        np.testing.assert_allclose(table.score[table.repeat == repeat], score, atol=1e-3)
        accuracies.append(np.mean((score > 0) == truth))
        aucs.append(roc_auc_score(truth, score))
    assert estimate.metrics["accuracy"] == pytest.approx(np.mean(accuracies))
    assert estimate.metrics["auc"] == pytest.approx(np.mean(aucs))
    area = np.trapezoid(estimate.roc.true_positive_rate, estimate.roc.false_positive_rate)
    assert area == pytest.approx(np.mean(aucs), abs=0.01)


@pytest.mark.parametrize("classifier", ["svm", "auto", LogisticRegression(random_state=0)])
def test_loocv_equals_a_pipeline_fitted_without_each_sample(classifier):
    cohort = synthetic(20, 2, covariates=True)
    cohort.values[3, 0], cohort.values[5, 1] = np.nan, -np.inf
    estimate = loocv(cohort, [0, 1], classifier=classifier)
    expected = [
        fit_model(cohort.rows(np.arange(20) != row), [0, 1], classifier=classifier).predict(cohort).score[row]
        for row in range(20)
    ]
    np.testing.assert_allclose(estimate.predictions.score, expected, atol=1e-3)
    assert "auc" not in estimate.metrics.name


def test_more_splits_do_not_narrow_the_interval():
    cohort = synthetic(effect=1.0)
    few, many = (holdout(cohort, [0, 1], splits=splits).metrics for splits in (100, 2000))
    np.testing.assert_allclose(many.ci_high - many.ci_low, few.ci_high - few.ci_low, atol=0.02)


def test_a_random_classifier_gets_ten_seeds_on_any_number_of_threads():
    scores = []
    for threads in (1, 3):
        with running_on(threads=threads):
            table = kfold(synthetic(20), [0, 5], folds=2, repeats=1, classifier=ExtraTreeClassifier()).predictions
        scores.append([table.score[table.repeat == repeat] for repeat in range(table.repeat.max() + 1)])
    np.testing.assert_array_equal(*scores)
    assert len(scores[0]) == 10
    assert len(np.unique(scores[0], axis=0)) > 1


def test_the_order_of_the_rows_changes_nothing():
    cohort = synthetic(effect=1.0)
    backwards = cohort.rows(np.arange(40)[::-1])
    np.testing.assert_allclose(kfold(cohort, [0, 1]).metrics.value, kfold(backwards, [0, 1]).metrics.value)


def test_each_stratum_is_validated_by_itself():
    cohort = replace(synthetic(43), strata=np.repeat(["cortex", "hippocampus", "tiny", NO_STRATUM], [20, 20, 2, 1]))
    nobody = cohort.rows(np.arange(0))
    trial = Trial([0], cohort, CORRECTED, cohort, CORRECTED, None, nobody, nobody.sample_ids)
    found = validate(trial, [Contender("SVM", "SVM")], Protocols([Protocol.LOOCV]))
    assert [each.stratum for each in found.estimates] == [None, "cortex", "hippocampus"]
    assert {each.cohort for each in found.estimates} == {"synthetic"}
    assert found.estimates[1].confusion == loocv(cohort.rows(np.arange(20)), [0]).confusion
    [skipped] = found.notes
    assert skipped.stratum == "tiny"
    assert "at least 3" in skipped.reason


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"train_per_class": 20}, "from 2 to 19"),
        ({"splits": 0}, "must be from 1"),
        ({"splits": 10**9}, "must be from 1"),
        ({"seed": -1}, "seed"),
        ({"classifier": "J49"}, "J48"),
        ({"classifier": SVC}, "not a classifier"),
    ],
)
def test_bad_requests_are_named(options, message):
    with pytest.raises(AnalysisError, match=message):
        holdout(synthetic(), [0], **options)


@pytest.mark.parametrize("classifier", ["auto", "Logistic"])
def test_more_workers_than_readings_of_the_assay_share_the_fits_and_change_nothing(classifier):
    cohort, recipe = intensities(40, 200), replace(CORRECTED, normalise=Normalisation.MEDIAN)

    def run(threads):
        reports = []
        with running_on(threads=threads), progress.listening(lambda _stage, *counts: reports.append(counts)):
            estimate = holdout(cohort, [0, 1], splits=100, classifier=classifier, recipe=recipe)
        return estimate.predictions, reports[-1]

    (alone, few_tasks), (shared, many_tasks) = run(1), run(8)
    assert (few_tasks, many_tasks) == ((4, 4), (12, 12))
    np.testing.assert_array_equal(shared.score, alone.score)
    np.testing.assert_array_equal(shared.repeat, alone.repeat)
