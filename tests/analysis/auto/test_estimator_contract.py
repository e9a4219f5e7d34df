import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.utils.estimator_checks import check_estimator

from panelhouse.analysis import PanelClassifier
from panelhouse.analysis.auto.model import PanelModel
from panelhouse.analysis.errors import AnalysisError
from tests.analysis.auto.synthetic import planted

ESTIMATORS = pytest.mark.parametrize("estimator", [PanelClassifier, PanelModel])


@ESTIMATORS
def test_scikit_learns_checks_pass(estimator):
    results = check_estimator(estimator(), on_skip=None, on_fail=None)
    assert [(result["check_name"], result["exception"]) for result in results if result["status"] == "failed"] == []


@ESTIMATORS
def test_either_label_can_be_the_case(estimator):
    values, is_case = planted([1.5, 1.0], p=20)
    named = estimator().fit(values, np.where(is_case, "AD", "control"))
    plain = estimator().fit(values, is_case)
    assert named.classes_.tolist() == ["AD", "control"]
    np.testing.assert_allclose(named.predict_proba(values)[:, 0], plain.predict_proba(values)[:, 1], atol=1e-6)


@ESTIMATORS
def test_a_gap_takes_the_training_median(estimator):
    values, is_case = planted([2.0, 1.5], p=6)
    values[::5, 0] = values[:, 5] = np.nan
    model = estimator().fit(values, is_case)
    filled = values.copy()
    filled[::5, 0] = np.nanmedian(values[:, 0])
    np.testing.assert_allclose(model.decision_function(values), model.decision_function(filled))
    assert model.score(values, is_case) > 0.8


@ESTIMATORS
@given(data=st.data(), n=st.integers(2, 12), p=st.integers(1, 6))
def test_any_small_table_gives_finite_probabilities(estimator, data, n, p):
    values = data.draw(arrays(float, (n, p), elements=st.sampled_from([np.nan, 0.0, 0.1, 1.0, -1e9, 1e-200, 1e90])))
    is_case = np.append([True, False], data.draw(arrays(bool, n - 2)))
    groups, sites = (data.draw(st.none() | arrays(int, n, elements=st.integers(0, top))) for top in (7, 2))
    probabilities = estimator().fit(values, is_case, groups, sites).predict_proba(values)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_constant_columns_are_never_chosen():
    values, is_case = planted([1.0], p=4)
    values[:, 1:] = 0.1
    assert [step.feature for step in PanelClassifier().fit(values, is_case).steps_] == [0]


@pytest.mark.parametrize(
    ("estimator", "change", "message"),
    [
        (PanelClassifier(max_size=0), {}, "max_size must be a whole number from 1"),
        (PanelClassifier(max_size=2.5), {}, "max_size must be a whole number"),
        (PanelClassifier(max_size=1, forced=[0, 1]), {}, "max_size must be a whole number from 2"),
        (PanelClassifier(forced=[9]), {}, "forced holds 9"),
        (PanelClassifier(seed=-1), {}, "seed must be"),
        (PanelClassifier(), {"y": np.zeros(12)}, "one class"),
        (PanelClassifier(), {"y": np.arange(12) % 3}, "Only binary"),
        (PanelClassifier(), {"y": np.array(["a", None] * 6)}, "have a gap"),
        (PanelClassifier(), {"X": np.full((12, 3), np.inf)}, "infinity"),
        (PanelClassifier(), {"X": np.full((12, 3), 1e200)}, "Rescale"),
        (PanelClassifier(), {"groups": [1, 2]}, "groups"),
        (PanelClassifier(), {"sites": ["a", None] * 6}, "sites"),
        (PanelModel(trust=[1.0]), {}, "trust must hold 3"),
        (PanelModel(), {"X": np.zeros((12, 2001))}, "at most 2,000"),
    ],
)
def test_bad_input_is_refused_by_name(estimator, change, message):
    values, is_case = planted([], n=12, p=3)
    with pytest.raises(AnalysisError, match=message):
        estimator.fit(**{"X": values, "y": is_case} | change)
