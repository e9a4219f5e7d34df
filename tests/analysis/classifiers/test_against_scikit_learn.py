import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from panelhouse.analysis.classifiers.catalogue import make_classifier
from panelhouse.analysis.classifiers.folds import held_out_masks
from panelhouse.analysis.classifiers.logitboost import boost
from panelhouse.analysis.classifiers.stumps import StumpLearner
from tests.analysis.classifiers.synthetic import PROBLEMS

PROBLEM = PROBLEMS["smooth"]
X, Y, TEST = PROBLEM.train, PROBLEM.is_case, PROBLEM.test
STANDARD = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
WIDE_IS_CASE = np.arange(60) % 3 == 0
WIDE = np.random.default_rng(0).normal(size=(60, 500)) + 2 * np.outer(WIDE_IS_CASE, np.arange(500) < 3)


@pytest.mark.parametrize(("values", "is_case"), [(X, Y), (WIDE, WIDE_IS_CASE)])
def test_logistic_minimises_the_ridge_loss(values, is_case):
    standard = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
    oracle = LogisticRegression(C=1 / (2 * 3), tol=1e-10).fit(standard, is_case)
    ours = make_classifier("Logistic", ridge=3).fit(values, is_case)
    np.testing.assert_allclose(ours.predict_proba(values), oracle.predict_proba(standard), atol=1e-6)


def test_logitboost_converges_to_the_maximum_likelihood():
    oracle = LogisticRegression(C=1e12, tol=1e-10).fit(STANDARD, Y)
    line = boost(STANDARD, Y, np.zeros(7), 500)
    np.testing.assert_allclose(line, np.append(oracle.coef_, oracle.intercept_), atol=1e-5)


@pytest.mark.parametrize("cost", [1, 10])
def test_smo_is_the_linear_svm_on_unit_ranges(cost):
    oracle = make_pipeline(MinMaxScaler(), SVC(kernel="linear", C=cost, tol=1e-8)).fit(X, Y)
    ours = make_classifier("SMO", cost=cost).fit(X, Y)
    np.testing.assert_allclose(ours.decision_function(TEST), oracle.decision_function(TEST), atol=1e-3)


def test_pam_is_the_discriminant_of_the_shrunken_centroids():
    ours = make_classifier("PAM").fit(WIDE, WIDE_IS_CASE)
    oracle = NearestCentroid(shrink_threshold=ours.threshold_).fit(WIDE, WIDE_IS_CASE)
    scale = oracle.within_class_std_dev_ + np.median(oracle.within_class_std_dev_)
    control, case = ((((WIDE - centroid) / scale) ** 2).sum(axis=1) for centroid in oracle.centroids_)
    np.testing.assert_allclose(ours.decision_function(WIDE), (control - case) / 2 + np.log(20 / 40))


def test_pam_keeps_planted_features_and_drops_most_noise():
    slopes = make_classifier("PAM").fit(WIDE, WIDE_IS_CASE).coef_[0]
    assert (slopes[:3] > 0).all()
    assert np.count_nonzero(slopes[3:]) < 25


def test_ibk_votes_among_the_nearest_inside_the_training_ranges():
    inside = TEST.clip(X.min(axis=0), X.max(axis=0))
    oracle = make_pipeline(MinMaxScaler(), KNeighborsClassifier(5)).fit(X, Y)
    ours = make_classifier("IBk", n_neighbours=5).fit(X, Y)
    np.testing.assert_array_equal(ours.predict(inside), oracle.predict(inside))


@pytest.mark.parametrize("seed", range(10))
def test_a_weighted_stump_is_the_entropy_tree_of_depth_one(seed):
    rng = np.random.default_rng(seed)
    values, weights = rng.integers(5 + 10 * seed, size=(60, 3)).astype(float), rng.random(60)
    oracle = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(values, Y[:60], weights)
    shares = StumpLearner(values, Y[:60].copy()).fit(weights).case_share(values)
    np.testing.assert_allclose(shares, oracle.predict_proba(values)[:, 1])


def test_a_random_tree_on_one_feature_is_the_unpruned_entropy_tree():
    column = np.random.default_rng(0).permutation(200)[:, np.newaxis]
    between = np.arange(-1, 200, 0.2)[:, np.newaxis] + 0.05
    oracle = DecisionTreeClassifier(criterion="entropy").fit(column, Y)
    ours = make_classifier("RandomCommittee").fit(column, Y)
    np.testing.assert_array_equal(ours.predict_proba(between), oracle.predict_proba(between))


def test_a_large_forest_gives_scikit_learns_probabilities():
    oracle = RandomForestClassifier(300, criterion="entropy", max_features=3, random_state=0).fit(X, Y)
    ours = make_classifier("RandomForest", n_trees=600).fit(X, Y)
    assert np.abs(ours.predict_proba(TEST) - oracle.predict_proba(TEST)).mean() < 0.03


def test_inner_folds_are_stratified_and_hold_each_sample_out_once_a_repeat():
    masks = held_out_masks(Y, 7, np.random.default_rng(0), n_repeats=3)
    assert (masks.reshape(3, 7, -1).sum(axis=1) == 1).all()
    assert np.ptp(masks[:, Y].sum(axis=1)) <= 1
    assert np.ptp(masks[:, ~Y].sum(axis=1)) <= 1
