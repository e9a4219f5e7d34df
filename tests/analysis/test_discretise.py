import json

import numpy as np
import pytest

from panelhouse.analysis.discretise import cut_points
from tests.analysis.cohorts import synthetic
from tests.analysis.oracle.freeze_features import FROZEN, awkward_cohort


def test_cuts_equal_wekas_with_ties_gaps_and_bands():
    cohort, expected = awkward_cohort(), json.loads(FROZEN.read_text())["weka_cuts"]
    assert {len(cuts) for cuts in expected} >= {0, 1, 2}
    for ours, theirs in zip(cut_points(cohort.values, cohort.is_case), expected, strict=True):
        assert ours == pytest.approx(theirs)


def test_constant_and_empty_features_and_one_class_give_no_cut():
    values = np.c_[np.ones(20), np.full(20, np.nan), np.arange(20.0)]
    assert [cuts.tolist() for cuts in cut_points(values, np.arange(20) >= 10)] == [[], [], [9.5]]
    assert not any(map(len, cut_points(values, np.ones(20, bool))))


@pytest.mark.parametrize(("low", "high"), [(-np.inf, 3.0), (1 + 2**-52, 1 + 2**-51), (1e308, 1.7e308)])
def test_a_cut_separates_values_that_have_no_midpoint(low, high):
    is_case = np.arange(20) >= 10
    values = np.where(is_case, high, low)
    (cuts,) = cut_points(values[:, None], is_case)
    assert np.array_equal(np.searchsorted(cuts, values), is_case)


def test_a_wide_matrix_gives_each_column_its_own_cuts_and_is_left_unsorted():
    cohort = synthetic(300, 4000, markers=4000, effect=1)
    before = cohort.values.copy()
    cuts = cut_points(cohort.values, cohort.is_case)
    assert len(cuts[-1])
    assert np.array_equal(cuts[-1], cut_points(cohort.values[:, -1:], cohort.is_case)[0])
    assert np.array_equal(cohort.values, before)
