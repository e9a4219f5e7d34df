from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

from panelhouse.analysis.cohort import pool_cohorts
from panelhouse.analysis.differential import differential
from panelhouse.analysis.steps.base import Recipe
from panelhouse.analysis.steps.normalise import NotNormalised
from panelhouse.analysis.steps.pipeline import fit_pipeline, in_splits
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.vocabulary import Normalisation, Scale
from tests.analysis.cohorts import synthetic

MEDIAN, QUANTILE, SIZE_FACTORS = (
    Recipe(normalise=Normalisation(name)) for name in ("median", "quantile", "size-factors")
)


def intensities(n=40, features=300, seed=0, **options):
    cohort, rng = synthetic(n, features, seed=seed, **options), np.random.default_rng(seed)
    return cohort.with_values(cohort.values / 2 + np.linspace(5, 14, features) + rng.normal(size=(n, 1)))


def as_counts(cohort, reads):
    totals = reads.sum(axis=1).astype(float)
    values = Rescale(Scale.COUNTS).in_place(reads.astype(float), totals)
    return replace(cohort, values=values, library_sizes=totals, scale=Scale.COUNTS)


def reads_of(cohort, depth=1.0, seed=0):
    rng = np.random.default_rng(seed)
    means = np.geomspace(0.001, 3000, len(cohort.feature_ids)) * rng.lognormal(0, 0.2, cohort.values.shape)
    return rng.poisson(means * np.where(cohort.is_case, depth, 1)[:, None])


@settings(deadline=None, max_examples=40)
@given(
    seed=st.integers(0, 10**6),
    recipe=st.sampled_from([MEDIAN, QUANTILE, SIZE_FACTORS]),
    features=st.sampled_from([4, 41, 600]),
    gaps=st.sampled_from([0, 0.1, 0.9]),
    is_pooled=st.booleans(),
)
def test_all_splits_at_once_equal_one_at_a_time(seed, recipe, features, gaps, is_pooled):
    rng, parts = np.random.default_rng(seed), [intensities(12, features, seed + i, name=f"c{i}") for i in range(2)]
    if recipe == SIZE_FACTORS:
        parts = [as_counts(part, reads_of(part, 2, seed)) for part in parts]
    cohort = pool_cohorts(parts, name="both") if is_pooled else parts[0]
    if recipe != SIZE_FACTORS:
        cohort.values[-1] *= 0.5
        cohort.values[12:] *= 1.6
        cohort.values[:] = cohort.values.round(1)
        cohort.values[rng.random(cohort.values.shape) < gaps / 9] = -np.inf
    cohort.values[rng.random(cohort.values.shape) < gaps] = np.nan
    is_train, panel = rng.random((6, len(cohort))) < 0.7, [3, 0, features - 2]
    is_train[:, 0] = True
    expected = [fit_pipeline(cohort.rows(rows), panel, recipe)[0].apply(cohort) for rows in is_train]
    np.testing.assert_allclose(in_splits(cohort, panel, is_train, recipe), expected, atol=1e-9)


@pytest.mark.parametrize("recipe", [MEDIAN, QUANTILE])
def test_a_sample_scores_alike_alone_and_at_any_loading(recipe):
    (pipeline, _), new = fit_pipeline(intensities(), [0, 7], recipe), intensities(seed=1)
    alone = new.rows([5])
    np.testing.assert_allclose(pipeline.apply(alone.with_values(alone.values + 3)), pipeline.apply(new)[[5]])


def test_the_offset_is_taken_over_the_features_that_both_have():
    train, new = intensities(), intensities(seed=1)
    new.values[:, 100:] = np.nan
    offsets = np.nanmedian(new.values - train.values.mean(axis=0), axis=1)
    np.testing.assert_allclose(fit_pipeline(train, [0], MEDIAN)[0].apply(new)[:, 0], new.values[:, 0] - offsets)


@pytest.mark.parametrize("recipe", [MEDIAN, QUANTILE])
def test_markers_alone_are_taken_as_an_average_sample(recipe):
    (pipeline, _), new = fit_pipeline(intensities(), [0, 1], recipe), intensities(seed=1)
    new.values[:3, 2:] = np.nan
    np.testing.assert_array_equal(pipeline.apply(new)[:3], new.values[:3, :2])
    assert pipeline.notes(new) == (NotNormalised(3),)


def test_quantiles_are_those_of_the_textbook():
    cohort = intensities()
    target = np.sort(cohort.values, axis=1).mean(axis=0)
    expected = target[rankdata(cohort.values, axis=1).astype(int) - 1]
    np.testing.assert_allclose(fit_pipeline(cohort, recipe=QUANTILE)[1].values, expected)


def test_size_factors_are_medians_of_ratios():
    cohort = intensities()
    reads = reads_of(cohort, depth=2)[:, -70:] + 50
    logs = np.log2(reads)
    expected = logs - np.median(logs - logs.mean(axis=0), axis=1)[:, None]
    found = fit_pipeline(as_counts(cohort.columns(range(70)), reads), recipe=SIZE_FACTORS)[1].values
    np.testing.assert_allclose(found - found.mean(), expected - expected.mean(), atol=0.01)


def test_depth_and_dominant_genes_make_no_other_gene_differ():
    cohort = intensities(features=600)
    reads = reads_of(cohort, depth=2)
    reads[:, -3:] *= np.where(cohort.is_case, 45, 15)[:, None]
    counts = as_counts(cohort, reads)
    assert (differential(counts).fdr < 0.05).sum() > 200
    assert np.flatnonzero(differential(counts, recipe=SIZE_FACTORS).fdr < 0.01).tolist() == [597, 598, 599]


def test_a_test_of_blocks_of_features_normalises_over_all(monkeypatch):
    monkeypatch.setattr("panelhouse.analysis.arrays._VALUES_PER_BLOCK", 400)
    cohort = intensities()
    values = fit_pipeline(cohort, recipe=MEDIAN)[1].values
    expected = values[cohort.is_case].mean(axis=0) - values[~cohort.is_case].mean(axis=0)
    np.testing.assert_allclose(differential(cohort, recipe=MEDIAN).difference, expected, atol=1e-9)


def test_a_platform_that_gives_ratios_keeps_its_markers_near_their_training_levels():
    train, profile = intensities(), np.linspace(5, 14, 300)
    pipeline, normalised = fit_pipeline(train, recipe=MEDIAN)
    ratios = pipeline.apply(train.with_values(train.values - profile))
    assert np.abs(ratios - normalised.values + 0.2 * (profile - 9.5)).mean() < 0.15


def test_centred_data_keep_a_disease_that_makes_up_their_whole_profile():
    cohort = synthetic(60, 200, markers=20, effect=2.0)
    values = fit_pipeline(cohort, recipe=MEDIAN)[1].values
    assert values[cohort.is_case, :20].mean() - values[~cohort.is_case, :20].mean() == pytest.approx(1.9, abs=0.2)


def test_a_profile_that_is_only_the_training_samples_noise_tilts_no_new_sample():
    cohort = synthetic(60, 8000, effect=2.0)
    pipeline, _ = fit_pipeline(cohort.rows(np.arange(30)), [0, 1], MEDIAN)
    new = cohort.rows(np.arange(30, 60))
    np.testing.assert_allclose(pipeline.apply(new), new.values[:, :2], atol=0.1)
