import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

from panelhouse.analysis.classifiers.catalogue import PAPER_CLASSIFIERS, is_seeded, make_classifier
from panelhouse.analysis.errors import AnalysisError
from tests.analysis.classifiers.synthetic import PROBLEMS

PROBLEM = PROBLEMS["tied"]
ALIASES = {"NaiveBayesUpdateable", "MultiClassClassifier", "OrdinalClassClassifier"}
MODELS = [name for name in PAPER_CLASSIFIERS if name not in ALIASES]
NOISE = np.random.default_rng(0).normal(size=(40, 60))
HALVES = np.arange(40) < 20
AWKWARD = {
    "two samples": (NOISE[19:21, :3], HALVES[19:21]),
    "one case": (NOISE[:, :3], np.arange(40) == 3),
    "one control": (NOISE[:, :3], np.arange(40) != 3),
    "all constant": (np.full((40, 2), 0.1), HALVES),
    "duplicate columns": (NOISE[:, [0, 0, 1, 1]], HALVES),
    "contradicting rows": (np.vstack([NOISE[:20, :3]] * 2), HALVES),
    "label as feature": (HALVES[:, np.newaxis] * 1.0, HALVES),
    "more features than samples": (NOISE[14:26], HALVES[14:26]),
    "far outlier": (np.vstack([NOISE[:39, :2], [1e12, -1e12]]), HALVES),
}


def probabilities(name, train=PROBLEM.train, test=PROBLEM.test, **options):
    return make_classifier(name, **options).fit(train, PROBLEM.is_case).predict_proba(test)[:, 1]


def assert_coherent(model, values):
    probability = model.predict_proba(values)
    assert ((probability >= 0) & (probability <= 1)).all()
    np.testing.assert_allclose(probability.sum(axis=1), 1)
    np.testing.assert_array_equal(model.predict(values), probability[:, 1] >= 0.5)


@pytest.mark.parametrize("name", ["Logistic", "J48", "IBk"])
def test_scikit_learns_own_checks_pass(name):
    results = check_estimator(make_classifier(name), on_skip=None, on_fail=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


@pytest.mark.parametrize("name", MODELS)
def test_a_clone_takes_text_labels_and_survives_pickling(name):
    model = clone(make_classifier(name)).fit(PROBLEM.train.tolist(), np.where(PROBLEM.is_case, "sick", "fit"))
    model = pickle.loads(pickle.dumps(model))
    assert list(model.classes_) == ["fit", "sick"]
    np.testing.assert_array_equal(model.predict(PROBLEM.test) == "sick", probabilities(name) >= 0.5)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_data_gives_probabilities_without_warnings(name, kind):
    values, is_case = AWKWARD[kind]
    assert_coherent(make_classifier(name).fit(values, is_case), np.vstack([values, values * -1e3 + 1]))


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.integers(2, 40), st.integers(1, 4), st.integers(2, 6))
def test_small_tables_of_few_levels_give_probabilities(seed, n, n_features, n_levels):
    rng = np.random.default_rng(seed)
    values = rng.integers(n_levels, size=(n + 5, n_features))
    is_case = np.append([True, False], rng.random(n - 2) < rng.random())
    for name in MODELS:
        assert_coherent(make_classifier(name).fit(values[:n], is_case), values)


@pytest.mark.parametrize("name", MODELS)
def test_separable_classes_are_learned_beside_a_constant_column(name):
    values = np.column_stack([np.full(40, 0.1), 0.3 * NOISE[:, 0] + 10 * HALVES])
    assert list(make_classifier(name).fit(values, HALVES).predict([[0.1, -0.5], [0.1, 10]])) == [False, True]


@pytest.mark.parametrize("name", MODELS)
def test_a_prediction_does_not_depend_on_the_other_test_samples(name):
    beside_outliers = probabilities(name, test=np.vstack([PROBLEM.test[:5] * [50, 1, 1, 1, -9], PROBLEM.test]))
    np.testing.assert_allclose(beside_outliers[5:], probabilities(name), atol=1e-12)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("unit", [2.0**-30, 2.0**30])
def test_the_unit_of_measurement_does_not_matter(name, unit):
    rescaled = probabilities(name, PROBLEM.train * unit, PROBLEM.test * unit)
    np.testing.assert_allclose(rescaled, probabilities(name), atol=1e-9)


@pytest.mark.parametrize("name", [name for name in MODELS if is_seeded(name)])
def test_a_seed_gives_the_same_fit_on_any_thread(name):
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda seed: probabilities(name, seed=seed), range(3)))
    np.testing.assert_array_equal(together, [probabilities(name, seed=seed) for seed in range(3)])


@pytest.mark.parametrize("name", ["J48", "PART", "BayesNet", "NaiveBayes", "IBk", "KStar", "LWL", "NBTree"])
def test_a_tie_goes_to_the_case(name):
    model = make_classifier(name).fit(*AWKWARD["all constant"])
    assert model.predict_proba([[0.1, 0.1]]).tolist() == [[0.5, 0.5]]
    assert model.predict([[0.1, 0.1]]).all()


@pytest.mark.parametrize("name", ["Logistic", "MultiClassClassifier", "SimpleLogistic", "SMO", "PAM"])
def test_linear_models_expose_their_line_on_the_raw_scale(name):
    model = make_classifier(name).fit(PROBLEM.train, PROBLEM.is_case)
    scores = (PROBLEM.test @ model.coef_.T + model.intercept_).ravel()
    np.testing.assert_allclose(model.decision_function(PROBLEM.test), scores)
    np.testing.assert_allclose(probabilities(name), scores >= 0 if name == "SMO" else expit(scores))


@pytest.mark.parametrize(
    ("name", "options", "values", "labels", "message"),
    [
        ("J48", {}, NOISE, np.ones(40), "one class"),
        ("J48", {}, NOISE, np.arange(40) % 3, "3 values"),
        ("J48", {}, NOISE[:2], ["AD", None], "have a gap"),
        ("J48", {}, NOISE * np.nan, HALVES, "J48 cannot use.*NaN"),
        ("J48", {"confidence": 2}, NOISE, HALVES, "confidence must be a number between"),
        ("RandomForest", {"n_trees": 0}, NOISE, HALVES, "n_trees must be a whole number"),
        ("LMT", {"seed": -1}, NOISE, HALVES, "seed must be a whole number"),
        ("MultilayerPerceptron", {}, np.tile(NOISE, 20), HALVES, "at most 1,000 features"),
    ],
)
def test_bad_input_is_refused_with_its_cause(name, options, values, labels, message):
    with pytest.raises(AnalysisError, match=message):
        make_classifier(name, **options).fit(values, labels)


def test_predicting_other_columns_is_refused():
    with pytest.raises(AnalysisError, match="expecting 5 features"):
        probabilities("J48", test=NOISE)


@pytest.mark.parametrize("steps", [0, 1])
@pytest.mark.parametrize(
    "name",
    ["AdaBoostM1", "BayesNet", "ClassificationViaRegression", "J48", "LWL", "PART", "RandomCommittee", "RandomForest"],
)
def test_a_cut_between_neighbouring_floats_parts_them(name, steps):
    """Their midpoint rounds to one of the two, and `steps` decides which."""
    low = 1 + steps * np.finfo(float).eps
    is_case = np.arange(40) % 2 == 0
    values = np.where(is_case, np.nextafter(low, 2), low)[:, None]
    np.testing.assert_array_equal(make_classifier(name).fit(values, is_case).predict(values), is_case)
