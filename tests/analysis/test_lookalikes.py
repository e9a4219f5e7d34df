"""Samples that are alike share a fold, unless age or sex says that they are two people."""

from dataclasses import replace

import numpy as np
import pytest

from panelhouse.analysis.audit import match_across, match_within
from panelhouse.analysis.cohort import pool_cohorts
from panelhouse.analysis.estimates.selection import select
from panelhouse.analysis.splits import leave_one_out, stratified_folds
from tests.analysis.cohorts import by, synthetic


def test_similarity_moves_folds_and_never_the_fit():
    cohort = synthetic(30, 40, effect=1.0)
    pairs = [tuple(np.flatnonzero(cohort.is_case)[:2]), (5, 9)]
    grouped = cohort.kept_together(pairs)
    pooled = pool_cohorts([grouped, synthetic(30, 40, name="other")], name="both")
    for splits in (stratified_folds(grouped, folds=5, repeats=10), leave_one_out(pooled)):
        assert all(np.array_equal(splits.is_train[:, one], splits.is_train[:, other]) for one, other in pairs)
    plain, alike, linked = (
        select(each, by()).model(0)[0].predict(cohort).score for each in (cohort, grouped, cohort.linked(pairs))
    )
    assert np.array_equal(plain, alike)
    assert not np.array_equal(plain, linked)


@pytest.mark.parametrize(
    ("noise", "ages", "sexes", "is_kept"),
    [
        (0.55, [60, 63], ["male", "male"], True),
        (0.55, [90, 103], ["male", ""], True),
        (0.55, [np.nan, 39], ["male", "male"], True),
        (0.55, [17, 39], ["male", "male"], False),
        (0.55, [60, 60], ["female", "male"], False),
        (0.05, [17, 39], ["female", "male"], True),
    ],
)
def test_age_or_sex_contradicts_all_but_a_copy(noise, ages, sexes, is_kept):
    cohort = synthetic(60, 2000, markers=0)
    cohort.values[30] = cohort.values[0] + np.random.default_rng(1).normal(0, noise, 2000)
    cohort = replace(cohort, background={"age": np.repeat(ages, 30).astype(float), "sex": np.repeat(sexes, 30)})
    halves = cohort.rows(np.arange(30)), cohort.rows(np.arange(30, 60))
    assert len(match_within(cohort)) == len(match_across(*halves)) == is_kept
