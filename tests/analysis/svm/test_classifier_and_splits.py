import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.svm import splits
from panelhouse.analysis.svm.model import RadialSVM
from panelhouse.analysis.svm.splits import split_scores
from tests.analysis.svm.oracle import cohorts, libsvm_decisions, radial_kernel, standardised, synthetic


def test_the_classifier_passes_the_estimator_checks():
    check_estimator(RadialSVM(), on_skip=None)


def test_the_classifier_matches_svc_and_can_be_rebuilt_from_its_attributes():
    values, is_case = synthetic(1, n=60, features=3)
    values = values * [1, 50, 0.01] + [0, 1000, -3]
    labels = np.where(is_case, "ill", "healthy")
    model = RadialSVM().fit(values[:40], labels[:40])
    samples = standardised(values, slice(40))
    oracle = SVC(gamma=1 / 3, tol=1e-8).fit(samples[:40], labels[:40])
    np.testing.assert_allclose(model.decision_function(values), oracle.decision_function(samples), atol=1e-5)
    np.testing.assert_array_equal(model.predict(values), oracle.predict(samples))

    offsets = (values[-1] - model.mean_) / model.scale_ - model.support_vectors_
    rebuilt = model.intercept_ + model.dual_coef_ @ np.exp(-model.gamma_ * (offsets**2).sum(axis=1))
    assert rebuilt == pytest.approx(model.decision_function(values)[-1])


@given(cohorts(features=3))
def test_each_split_is_standardised_and_fitted_on_its_own_training_rows(cohort):
    values, is_case = cohort
    rng = np.random.default_rng(0)
    is_train = rng.random((4, len(values))) < 0.6
    is_train[:, [is_case.argmax(), is_case.argmin()]] = True
    per_split = np.stack([values[:, rng.permutation(3)] * (split + 1) for split in range(4)])
    for own, train, scores in zip(per_split, is_train, split_scores(per_split, is_case, is_train), strict=True):
        expected = libsvm_decisions(radial_kernel(standardised(own, train)), is_case, train)
        np.testing.assert_allclose(scores, expected, atol=1e-4)


def test_a_test_sample_changes_no_other_score():
    values, is_case = synthetic(2, features=2)
    is_train = np.arange(24)[None] > 3
    changed, flipped = values.copy(), is_case.copy()
    changed[0], flipped[0] = 1e6, not is_case[0]
    before, after = (
        split_scores(values[None], is_case, is_train),
        split_scores(changed[None], flipped, is_train),
    )
    np.testing.assert_array_equal(before[:, 1:], after[:, 1:])


def test_a_broadcast_view_in_several_batches_matches_the_classifier(monkeypatch):
    monkeypatch.setattr(splits, "_KERNEL_ENTRIES_PER_CALL", 5 * 24 * 24)
    values, is_case = synthetic(3, features=1)
    is_train = ~np.eye(24, dtype=bool)
    expected = [RadialSVM().fit(values[train], is_case[train]).decision_function(values) for train in is_train]
    scores = split_scores(np.broadcast_to(values, (24, 24, 1)), is_case, is_train)
    np.testing.assert_allclose(scores, expected, atol=1e-5)


def test_unusable_splits_are_refused():
    values, is_case = synthetic(4)
    everyone = np.ones((1, 24), bool)
    with pytest.raises(AnalysisError, match="one class"):
        split_scores(values[None], is_case, is_case[None])
    with pytest.raises(AnalysisError, match="24 labels"):
        split_scores(values[None], is_case[1:], everyone)
    with pytest.raises(AnalysisError, match="gap"):
        split_scores(values[None] * np.nan, is_case, everyone)


def test_the_five_protein_signature_makes_four_errors_on_rays_test_set(shared):
    train, test = (pd.read_csv(shared / "data/ray2007" / name) for name in ("train.csv", "test_ad.csv"))
    proteins = ["IL-1a_1", "IL-3_1", "EGF_1", "TNF-a_1", "GCSF_1"]
    model = RadialSVM().fit(train[proteins], train["class"] == "AD")
    is_case = test["class"] == "AD"
    assert (model.predict(test[proteins]) != is_case).sum() == 4
    assert roc_auc_score(is_case, model.decision_function(test[proteins])) == pytest.approx(0.9971, abs=5e-5)
