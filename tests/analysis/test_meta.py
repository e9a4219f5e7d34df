from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.linear import least_squares
from panelhouse.analysis.meta import contribution, meta_analysis
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.steps.base import CORRECTED
from tests.analysis.cohorts import ORACLE, synthetic


def by_feature(cohort):
    return contribution(cohort, CORRECTED, {name: [column] for column, name in enumerate(cohort.feature_ids)})


@pytest.fixture(scope="module")
def parts():
    found = []
    for name, own in pd.read_csv(ORACLE / "synthetic_meta_input.csv").groupby("cohort"):
        values = own.filter(regex=r"g\d").dropna(axis=1, how="all")
        ids, outcome = (np.array(own.index, str), np.array(values.columns, str)), TwoClasses(own.is_case.to_numpy(bool))
        cohort = Cohort(name, *ids, values.to_numpy(), outcome)
        if name in "cd":
            cohort = replace(cohort, covariates={"age": own.age.to_numpy(float)}, batches=np.array(own.batch, str))
        found.append(by_feature(cohort))
    return found


def test_effects_equal_metafors_and_lms(parts):
    expected = pd.read_csv(ORACLE / "synthetic_meta_effects.csv")
    assert np.concatenate([part.effects.size for part in parts]) == pytest.approx(expected.g, rel=1e-9)
    assert np.concatenate([part.effects.variance for part in parts]) == pytest.approx(expected.variance, rel=1e-9)


def test_summaries_equal_metafors(parts):
    expected = pd.read_csv(ORACLE / "synthetic_meta_summaries.csv", index_col=0)
    found = pd.DataFrame(vars(meta_analysis(parts)[0])).set_index("marker")
    assert 0 < (expected.tau2 > 0).sum() < len(expected)
    np.testing.assert_allclose(found, expected[found.columns], rtol=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_least_squares_equal_statsmodels_where_gaps_empty_a_level(seed):
    rng = np.random.default_rng(seed)
    design = np.column_stack([np.ones(30), rng.normal(70, 9, 30), np.arange(30) < 4, rng.random(30) < 0.5])
    values = np.where(rng.random((30, 5)) < 0.2, np.nan, rng.normal(9, 1, (30, 5)))
    values[:4, 0] = np.nan
    found = least_squares(values, design)
    for column, own in enumerate(values.T):
        fit = sm.OLS(own, design[:, [0, 1, 3]] if column == 0 else design, missing="drop").fit()
        assert found.coefficient[column] == pytest.approx(fit.params[-1])
        assert (found.unscaled * found.variance)[column] == pytest.approx(fit.bse[-1] ** 2)
        assert found.freedom[column] == fit.df_resid


def test_repeating_a_subjects_samples_adds_no_evidence():
    cohort = synthetic(covariates=True)
    twice = replace(cohort, subjects=cohort.sample_ids).rows(np.tile(np.arange(40), 2))
    assert by_feature(twice).effects.variance == pytest.approx(by_feature(cohort).effects.variance)


def test_a_gap_in_a_bright_probe_is_no_low_value_of_its_gene():
    cohort = synthetic(markers=0)
    cohort.values[:, 1] = np.where(cohort.is_case, np.nan, cohort.values[:, 1] + 8)
    assert abs(contribution(cohort, CORRECTED, {"gene": [0, 1]}).effects.size[0]) < 1


def test_markers_without_an_effect_in_two_cohorts_are_left_out():
    first, second = synthetic(covariates=True, name="a"), synthetic(seed=1, name="b")
    first.values[:, 9], first.values[:, 10], first.values[first.is_case, 11] = 0.1, np.nan, np.nan
    found, result = meta_analysis([by_feature(first), by_feature(second)])
    assert found.marker.tolist() == first.feature_ids[:9].tolist()
    assert (result.n_found, result.n_unshared) == (2, 3)
    with pytest.raises(AnalysisError, match="No gene or feature varies in two of a and b"):
        meta_analysis([by_feature(first.columns([0])), by_feature(second.columns([1]))])


def test_markers_of_age_are_not_found_where_age_follows_the_label():
    parts = []
    for seed in range(4):
        cohort = synthetic(40, 1000, markers=0, seed=seed)
        age = 60 + 10 * cohort.is_case + np.random.default_rng(seed + 9).normal(0, 6, 40)
        parts.append(by_feature(replace(cohort, values=cohort.values + age[:, None] / 5, covariates={"age": age})))
    assert 0.015 < (meta_analysis(parts)[0].p_value < 0.05).mean() < 0.06


def test_a_batch_that_is_the_label_is_refused():
    cohort = synthetic()
    with pytest.raises(AnalysisError, match="no effect of the label can be told from that of batch"):
        by_feature(replace(cohort, batches=cohort.is_case.astype(str)))
