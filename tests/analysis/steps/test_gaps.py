from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.selection import select
from panelhouse.analysis.steps.base import Recipe
from panelhouse.analysis.steps.impute import Impute
from panelhouse.analysis.steps.pipeline import fit_pipeline, in_splits
from panelhouse.analysis.steps.set_aside import is_usable
from panelhouse.analysis.vocabulary import Imputation, Normalisation
from tests.analysis.cohorts import by, kfold, synthetic
from tests.analysis.steps.test_normalise import as_counts, reads_of

DEFAULT = Recipe(impute=Imputation.AUTO, max_missing=0.2)


def censored(seed=0, features=120, spread=4.0):
    """The features differ in level, and whatever is under one limit is lost."""
    cohort = synthetic(40, features, seed=seed)
    values = cohort.values + np.linspace(0, spread, features)
    return cohort.with_values(np.where(values < 0, np.nan, values))


def is_filled_low(cohort, column):
    fill = fit_pipeline(cohort, [column], DEFAULT)[0].step(Impute).fills[0]
    return fill < np.nanmin(cohort.values[:, column])


def test_a_feature_is_kept_if_either_class_has_it():
    cohort = synthetic(20, 4)
    cases, controls = np.flatnonzero(cohort.is_case), np.flatnonzero(~cohort.is_case)
    cohort.values[controls, 0] = cohort.values[:, 3] = np.nan
    cohort.values[[*cases[:2], *controls[:7]], 1] = cohort.values[[*cases[:3], *controls[:3]], 2] = np.nan
    assert is_usable(cohort, DEFAULT).tolist() == [True, True, False, False]
    assert is_usable(cohort, replace(DEFAULT, max_missing=1)).tolist() == [True, True, True, False]
    assert not is_usable(cohort, Recipe()).any()


def test_a_gene_without_reads_is_constant_at_any_depth():
    reads = reads_of(synthetic(40, 200), depth=2)
    usable = is_usable(as_counts(synthetic(40, 200), reads), Recipe(normalise=Normalisation.SIZE_FACTORS))
    assert not usable.all()
    np.testing.assert_array_equal(usable, reads.any(axis=0))


def test_a_forced_marker_needs_only_some_values():
    cohort = synthetic()
    cohort.values[::2, 5] = cohort.values[:, 6] = np.nan
    assert 5 in select(cohort, by("svmfs", 2, recipe=DEFAULT, forced=[5])).panel
    with pytest.raises(AnalysisError, match="f00006 is missing"):
        select(cohort, by("svmfs", 2, recipe=DEFAULT, forced=[6]))


@pytest.mark.parametrize("seed", range(5))
def test_a_marker_that_is_often_below_detection_is_found(seed):
    cohort = synthetic(60, 30, markers=1, effect=3.5, seed=seed)
    marker = cohort.values[:, 0]
    marker[marker < np.quantile(marker, 0.43)] = np.nan
    assert select(cohort, by("svmfs", 1, recipe=DEFAULT)).panel.tolist() == [0]
    assert kfold(cohort, [0], repeats=1, recipe=DEFAULT).metrics["auc"] > 0.9


def test_the_whole_assay_decides_for_a_marker_that_says_nothing_itself():
    cohort = censored()
    assert is_filled_low(cohort, 20)
    assert not is_filled_low(cohort.columns([20]), 0)


def test_gaps_at_random_or_among_the_higher_values_take_the_median():
    cohort = synthetic(60, 120)
    cohort.values[:] += np.linspace(0, 4, 120)
    cohort.values[np.random.default_rng(0).random((60, 120)) < 0.1] = np.nan
    cohort.values[np.flatnonzero(cohort.is_case)[:20], 0] = np.nan
    fills = fit_pipeline(cohort, recipe=DEFAULT)[0].step(Impute).fills
    is_median = np.isclose(fills, np.nanmedian(cohort.values, axis=0))
    assert is_median[0]
    assert is_median.mean() > 0.97


def test_low_is_half_of_the_smallest_value():
    train = replace(synthetic(4, 2), values=np.array([[2, 0.5], [3, 0.6], [9, 0.7], [np.nan, np.nan]]))
    np.testing.assert_allclose(fit_pipeline(train, recipe=Recipe(impute=Imputation.LOW))[1].values[3], [1, 0.3])


@settings(deadline=None, max_examples=30)
@given(seed=st.integers(0, 10**6), impute=st.sampled_from(Imputation), spread=st.sampled_from([0, 0.15, 0.4, 4]))
def test_all_splits_at_once_equal_one_at_a_time(seed, impute, spread):
    cohort, recipe, panel = censored(seed, spread=spread), Recipe(impute=impute), [0, 20, 119]
    is_train = np.random.default_rng(seed).random((6, 40)) < 0.7
    expected = [fit_pipeline(cohort.rows(rows), panel, recipe)[0].apply(cohort) for rows in is_train]
    np.testing.assert_allclose(in_splits(cohort, panel, is_train, recipe), expected)
