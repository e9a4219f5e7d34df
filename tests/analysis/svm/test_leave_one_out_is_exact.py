import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from panelhouse.analysis import svm_loocv_accuracy
from panelhouse.analysis.errors import AnalysisError
from tests.analysis.svm.oracle import cohorts, left_out_correct, subjects_of, synthetic

PANELS = [[0], [4, 1], [5], [0, 1, 2], [0, 1, 3], [2, 0], [0, 1, 2, 3, 4, 5]]


def assert_matches_brute_force(values, is_case, groups=None):
    expected = [left_out_correct(values[:, panel], is_case, groups) / len(values) for panel in PANELS]
    assert svm_loocv_accuracy(values, is_case, PANELS, groups=groups).tolist() == expected


@settings(max_examples=80)
@given(cohorts())
def test_counts_equal_a_fresh_libsvm_fit_for_each_sample(cohort):
    assert_matches_brute_force(*cohort)


@given(cohorts())
def test_counts_equal_a_fresh_libsvm_fit_for_each_subject(cohort):
    assert_matches_brute_force(*cohort, subjects_of(cohort[1], 0))


def test_counts_are_exact_in_a_larger_cohort():
    assert_matches_brute_force(*synthetic(0, n=130, shape="noise", cases=70))


def test_replicates_flatter_noise_unless_their_subject_is_left_out():
    values, is_case = (np.repeat(part, 3, axis=0) for part in synthetic(0, features=12, shape="noise"))
    panels, subjects = [range(12)], np.repeat([f"person {i}" for i in range(24)], 3)
    assert svm_loocv_accuracy(values, is_case, panels)[0] > 0.95
    assert svm_loocv_accuracy(values, is_case, panels, groups=subjects)[0] < 0.7


def test_a_sample_on_the_boundary_is_wrong_whichever_class_is_named_first():
    values, is_case = np.ones((9, 1)), np.arange(9) < 5
    assert svm_loocv_accuracy(values, is_case, [[0]]) == svm_loocv_accuracy(values, ~is_case, [[0]]) == 0


def test_no_panels_give_no_scores():
    assert svm_loocv_accuracy(*synthetic(0), []).shape == (0,)


@pytest.mark.parametrize(
    ("panels", "message"),
    [
        ([[6]], "0 to 5"),
        ([[-1]], "0 to 5"),
        ([["APOE"]], "APOE"),
        ([[0], []], "1 is empty"),
        ([0, 1], "list of column indices"),
        ([[1, 1]], "twice"),
        ([[True, False]], "True"),
    ],
)
def test_a_bad_panel_is_named(panels, message):
    with pytest.raises(AnalysisError, match=message):
        svm_loocv_accuracy(*synthetic(0), panels)


def test_counts_equal_e1071_on_rays_training_set(shared):
    train = pd.read_csv(shared / "data/ray2007/train.csv", index_col="sample_id")
    labels = train.pop("class")
    reference = pd.read_csv(shared / "reference/e1071_ray_loocv.csv")
    panels = [[train.columns.get_loc(name) for name in panel.split("+")] for panel in reference["panel"]]
    counts = (svm_loocv_accuracy(train, labels, panels) * len(train)).round()
    np.testing.assert_array_equal(counts, reference["correct"])
