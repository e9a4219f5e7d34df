import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from panelhouse.analysis.splits import leave_one_out, random_splits, stratified_folds
from tests.analysis.cohorts import synthetic

DIVISIONS = {
    "loocv": leave_one_out,
    "kfold": lambda cohort: stratified_folds(cohort, folds=4, repeats=500, seed=3),
    "holdout": lambda cohort: random_splits(cohort, splits=2000, seed=3),
}


@pytest.mark.parametrize("protocol", DIVISIONS)
def test_a_part_has_the_splits_that_the_whole_has_there(protocol):
    cohort = replace(synthetic(60, 1), subjects=(np.arange(60) % 45).astype(str))
    splits = DIVISIONS[protocol](cohort)
    for block in (slice(0, 1), slice(3, 14), slice(41, None)):
        np.testing.assert_array_equal(splits.part(block).is_train, splits.is_train[block])


def test_a_random_split_trains_on_the_first_of_each_class_in_its_row_of_the_seeds_numbers():
    cohort = synthetic(30, 1)
    draws = np.random.default_rng(7).random((50, 30))
    expected = np.zeros((50, 30), dtype=bool)
    for rows in (cohort.is_case, ~cohort.is_case):
        expected[:, rows] = draws[:, rows].argsort().argsort() < 6
    splits = random_splits(cohort, splits=50, train_per_class=6, seed=7)
    np.testing.assert_array_equal(splits.part(slice(20, None)).is_train, expected[20:])


@pytest.mark.parametrize("protocol", DIVISIONS)
def test_a_part_takes_a_fraction_of_the_memory_of_the_whole(protocol):
    cohort = synthetic(2000, 1)
    whole = DIVISIONS[protocol](cohort).is_train.nbytes
    tracemalloc.start()
    try:
        assert DIVISIONS[protocol](cohort).part(slice(1000, 1005)).is_train.any()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < whole / 4
