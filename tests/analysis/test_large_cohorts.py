"""Analyses of whole cohorts work in blocks, and their ways for large sizes give the answers of the plain ones."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from panelhouse.analysis import linear
from panelhouse.analysis.audit import audit
from panelhouse.analysis.differential import differential
from panelhouse.analysis.meta import contribution
from panelhouse.analysis.quality import components
from panelhouse.analysis.quality.review import PERCENTILES, review
from panelhouse.analysis.steps.base import CORRECTED
from panelhouse.analysis.tasks import running_on
from tests.analysis.cohorts import synthetic


def reviewed(cohort):
    return review(cohort, CORRECTED, {}, outcome_key="label", genes={}, standardise=False)


def of_every_feature(cohort):
    return contribution(cohort, CORRECTED, {name: [at] for at, name in enumerate(cohort.feature_ids)})


def with_gaps(cohort):
    cohort.values[np.random.default_rng(0).random(cohort.values.shape) < 0.05] = np.nan
    return cohort


@pytest.mark.parametrize("analyse", [audit, reviewed, differential, of_every_feature])
def test_an_analysis_holds_less_than_another_copy_of_the_matrix(analyse):
    cohort = with_gaps(synthetic(300, 10_000))
    analyse(cohort.columns(np.arange(30)))
    tracemalloc.start()
    try:
        with running_on(threads=1):
            analyse(cohort)
        assert tracemalloc.get_traced_memory()[1] < 0.7 * cohort.values.nbytes
    finally:
        tracemalloc.stop()


def test_percentiles_of_samples_are_numpys():
    cohort = with_gaps(synthetic(150, 2000))
    np.testing.assert_allclose(reviewed(cohort).before, np.nanpercentile(cohort.values, PERCENTILES, axis=1).T)


@pytest.mark.parametrize("shape", [(120, 700), (700, 120)])
@pytest.mark.parametrize("rank", [3, 120])
def test_components_by_lanczos_are_those_of_the_svd(monkeypatch, shape, rank):
    monkeypatch.setattr(components, "_MOST_DECOMPOSED", 50)
    rng = np.random.default_rng(0)
    values = rng.normal(size=(shape[0], rank)) @ rng.normal(size=(rank, shape[1]))
    left, singular, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    expected = np.abs(left * singular)[:, : min(rank, 5)]
    np.testing.assert_allclose(np.abs(components.principal_components(values).scores), expected, atol=1e-6)


def test_taking_gaps_from_the_whole_fits_as_least_squares_does(monkeypatch):
    monkeypatch.setattr(linear, "_MOST_PRODUCTS", 0)
    cohort = with_gaps(synthetic(90, 8, covariates=True))
    plates = np.arange(90)[:, None] // 15 == np.arange(1, 6)
    cohort.values[plates[:, 2], 0] = np.nan
    design = np.column_stack([np.ones(90), cohort.covariates["age"], plates, cohort.is_case])
    fits = linear.least_squares(cohort.values, design)
    for at, column in enumerate(cohort.values.T):
        rows = ~np.isnan(column)
        coefficients, _, rank, _ = np.linalg.lstsq(design[rows], column[rows])
        assert (fits.coefficient[at], fits.freedom[at]) == pytest.approx((coefficients[-1], rows.sum() - rank))


def test_linked_samples_take_the_least_id_of_those_that_they_reach():
    rng = np.random.default_rng(0)
    cohort = replace(synthetic(400), sample_ids=rng.permutation(400).astype(str))
    pairs = rng.integers(400, size=(250, 2))
    parts = connected_components(coo_array((np.ones(250), tuple(pairs.T)), shape=(400, 400)), directed=False)[1]
    expected = [min(cohort.sample_ids[parts == part].tolist()) for part in parts]
    assert cohort.linked(pairs.tolist()).subjects.tolist() == expected
