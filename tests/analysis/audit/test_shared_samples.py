from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from panelhouse.analysis.audit import audit, audit_pair, match_across, match_within
from panelhouse.analysis.errors import AnalysisError
from panelhouse.wording import word
from tests.analysis.audit.nagele import deposit
from tests.analysis.cohorts import ray, synthetic


def array_like(n, seed, features=300):
    """Synthetic samples that share probe levels, a disease effect and three strong factors."""
    cohort = synthetic(n, features, markers=features // 3, seed=seed, name=f"set{seed}")
    platform, rng = np.random.default_rng(99), np.random.default_rng([seed, 1])
    factors = rng.normal(size=(n, 3)) @ platform.normal(size=(3, features))
    return replace(cohort, values=0.3 * (cohort.values + factors) + platform.normal(8, 2, features))


def renormalised(values, seed=5):
    rng = np.random.default_rng(seed)
    noisy = values + rng.normal(0, 0.05, values.shape)
    return noisy * rng.uniform(0.85, 1.15, (len(values), 1)) + rng.normal(0, 1, (len(values), 1))


def rows(matches):
    return [(match.row, match.other_row) for match in matches if match.is_same_specimen]


def test_the_arrays_deposited_twice_are_found_and_no_others(shared):
    (first, sheet), (second, other_sheet) = deposit(shared, "gse29676"), deposit(shared, "gse62283")
    _, own, theirs = np.intersect1d(first.feature_ids, second.feature_ids, return_indices=True)
    key = np.argwhere(sheet["barcode"].to_numpy()[:, None] == other_sheet["barcode"].to_numpy())
    assert len(key) == 36
    assert rows(match_across(first.columns(own), second.columns(theirs))) == list(map(tuple, key))
    assert rows(match_within(first)) == rows(match_within(second)) == []


def test_rays_sets_share_nothing_and_have_not_shifted(shared):
    sets = [ray(shared, name) for name in ("train", "test_ad", "test_mci")]
    assert not any(audit_pair(*pair).findings for pair in combinations(sets, 2))
    assert not any(map(match_within, sets))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("scale", ["log", "linear", "standardised"])
def test_copies_survive_another_normalisation_and_gaps(seed, scale):
    first, second = array_like(40, seed), array_like(30, seed + 10)
    second.values[:4] = first.values[10:14]
    values = renormalised(second.values)
    values = {"log": values, "linear": 2**values, "standardised": (values - values.mean(0)) / values.std(0)}[scale]
    values[np.random.default_rng(seed).random(values.shape) < 0.05] = np.nan
    matches = match_across(first, replace(second, values=values))
    assert rows(matches) == [(10, 0), (11, 1), (12, 2), (13, 3)]
    assert len(matches) == 4


def test_a_cohort_loaded_twice_matches_itself_sample_for_sample():
    cohort = array_like(30, 0)
    assert rows(match_across(cohort, cohort)) == [(row, row) for row in range(30)]
    assert len(rows(match_within(cohort.rows(np.tile(np.arange(30), 3))))) == 90


@pytest.mark.parametrize(("n", "features"), [(6, 300), (40, 300), (600, 60), (20, 8000)])
def test_a_repeat_within_a_cohort_is_reported_with_its_conflicting_label(n, features):
    cohort = array_like(n, 1, features)
    assert match_within(cohort) == ()
    case, control = cohort.is_case.argmax(), cohort.is_case.argmin()
    cohort.values[control] = renormalised(cohort.values[[case]])
    found = audit(cohort)
    assert rows(found.matches) == [tuple(sorted((case, control)))]
    (finding,) = (each for each in found.findings if each.kind == "shared_samples")
    assert "one is a case and the other a control" in word(finding)


def test_two_draws_from_one_donor_are_similar_and_no_news_if_declared():
    cohort = synthetic(40, 1000, markers=0)
    cohort.values[1] = 0.85 * cohort.values[0] + 0.5 * cohort.values[1]
    assert [finding.kind for finding in audit(cohort).findings] == ["similar_samples"]
    assert audit(cohort.linked([(0, 1)])).findings == ()


def test_a_small_assay_shows_its_exact_copies():
    cohort = synthetic(40, 5)
    cohort.values[3, 0] = np.nan
    cohort.values[7] = cohort.values[3]
    assert rows(match_within(cohort)) == [(3, 7)]
    assert rows(match_across(cohort.rows(np.arange(5)), cohort.rows(np.arange(5, 40)))) == [(3, 2)]


@pytest.mark.parametrize(("n", "features", "levels"), [(12, 3, 4), (60, 3, 10), (300, 8, 2), (2000, 6, 5)])
def test_coarse_values_that_agree_by_chance_are_no_copies(n, features, levels):
    for seed in range(10):
        values = np.random.default_rng(seed).integers(1, levels + 1, (n, features)).astype(float)
        assert match_within(replace(synthetic(n, features), values=values)) == ()


def test_samples_without_information_match_nothing():
    cohort = array_like(30, 2)
    cohort.values[:2], cohort.values[2:4] = np.nan, -np.inf
    assert match_within(cohort) == ()
    assert rows(match_across(cohort.columns(range(5)), cohort.columns(range(5)))) == [(n, n) for n in range(4, 30)]
    with pytest.raises(AnalysisError, match="one to one"):
        match_across(cohort, cohort.columns(range(5)))
