from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from panelhouse.analysis.audit import audit, audit_pair
from panelhouse.wording import word
from tests.analysis.cohorts import synthetic


def with_bands(count, seed=0):
    cohort = synthetic(60, 500, markers=0, seed=seed)
    is_high = np.arange(60) % 2 == 0
    cohort.values[:, :count] += (cohort.is_case * np.where(is_high, 7, -7))[:, None]
    return cohort, is_high


def subjects(found, kind):
    return [finding.subject for finding in found.findings if finding.kind == kind]


def test_a_band_has_thresholds_that_classify_and_an_exact_p_value():
    cohort, _ = with_bands(1)
    (marker,) = audit(cohort).banded_markers
    values = cohort.values[:, 0]
    assert np.array_equal((values < marker.lower) | (values > marker.upper), cohort.is_case)
    assert (marker.cases_below + marker.cases_above, marker.controls_outside, marker.follows) == (30, 0, None)
    assert marker.p_value == pytest.approx(2 * stats.betabinom.pmf(30, 30, 2, 29), rel=1e-6, abs=0)
    assert marker.fdr == pytest.approx(500 * marker.p_value, abs=0)


def test_a_band_survives_a_stray_control_gaps_and_zeros():
    cohort, _ = with_bands(1)
    controls, cases = np.flatnonzero(~cohort.is_case), np.flatnonzero(cohort.is_case)
    cohort.values[[controls[0], controls[1], cases[0], cases[1]], 0] = 20, np.nan, np.nan, -np.inf
    (marker,) = audit(cohort).banded_markers
    assert (marker.controls_outside, marker.cases_below + marker.cases_above) == (1, 29)


def test_bands_are_correlated_and_traced_to_a_batch():
    cohort, is_high = with_bands(12)
    found = audit(cohort)
    assert len(found.banded_markers) == 12
    assert (found.findings[0].n_banded, found.findings[0].n_partners) == (12, 11)
    assert "12 markers are banded" in word(found.findings[0])
    assert "unrecorded batches" in word(found.findings[0])
    pair = found.marker_correlations[0]
    both = cohort.values[:, np.isin(cohort.feature_ids, [pair.feature_id, pair.other_feature_id])]
    assert pair.correlation == pytest.approx(stats.pearsonr(*both.T).statistic)
    traced = audit(cohort, candidates={"plate": is_high.astype(str)})
    assert {marker.follows for marker in traced.banded_markers} == {"plate"}


@pytest.mark.parametrize("seed", range(5))
def test_noise_and_raised_markers_raise_nothing(seed):
    assert audit(synthetic(60, 1000, markers=100, seed=seed)).findings == ()


def test_noisy_shifted_and_failed_samples_are_outliers():
    cohort = synthetic(40, 200)
    cohort.values[3] *= 3
    cohort.values[7] += 3
    cohort.values[9, :120] = np.nan
    assert sorted(subjects(audit(cohort), "outlier_sample")) == cohort.sample_ids[[3, 7, 9]].tolist()


def test_a_shift_is_found_and_another_share_of_cases_is_not_one():
    first, second = synthetic(60, 50, markers=50), synthetic(60, 50, markers=50, share=0.1, seed=1, name="second")
    assert audit_pair(first, second).findings == ()
    assert subjects(audit_pair(first, replace(second, values=second.values + 3)), "scale_shift") == ["second"]


@pytest.mark.parametrize(("n", "features"), [(2, 1), (3, 50), (12, 1), (12, 50)])
@pytest.mark.parametrize("value", [1.0, np.nan, -np.inf])
def test_tiny_and_empty_cohorts_pass_quietly(n, features, value):
    cohort = synthetic(n, features)
    cohort.values[:] = value
    assert audit(cohort).findings == audit_pair(cohort, cohort).findings == ()
