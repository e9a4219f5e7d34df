from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from benchmarks.range_coverage import coverage
from panelhouse.analysis.cohort import Cohort, pool_cohorts
from panelhouse.analysis.estimates.discovery import Checks, discover
from panelhouse.analysis.estimates.next_cohort import Verdict, after_leaving_out, next_cohort, outlook
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.wording import word
from tests.analysis.cohorts import by, scored, synthetic

MARKS = ("is_uncalibrated", "is_confounded", "is_optimistic")


def transfers(*effects, n=80, share=0.5):
    is_case = np.arange(n) < share * n
    noise = np.random.default_rng(0).normal(size=(len(effects), n))
    return [scored(is_case, own + effect * (is_case - 0.5)) for effect, own in zip(effects, noise, strict=True)]


def summarised(estimates):
    return next_cohort(estimates, TwoClasses(np.array([True, False])), "all")


def test_the_summary_equals_weighted_draws_from_its_model():
    measured = np.array([[0.6, 0.5, 0.7], [0.8, 0.72, 0.87], [0.9, 0.6, 1.0], [0.7, 0.5, 0.85]])
    angles, low, high = np.arcsin(np.sqrt(measured)).T
    rng, n = np.random.default_rng(0), 500_000
    mean, spread = rng.uniform(0, 2, n), np.abs(0.1 * rng.standard_cauchy(n))
    likelihood = norm.pdf(angles, mean[:, None], np.hypot((high - low) / 3.92, spread[:, None])).prod(axis=1)
    drawn = rng.choice(n, n, p=likelihood / likelihood.sum())
    found = outlook(measured)
    assert found.mean == pytest.approx(np.sin(np.quantile(mean[drawn], [0.5, 0.025, 0.975])) ** 2, abs=0.01)
    new = rng.normal(mean[drawn], spread[drawn])
    assert (found.low, found.high) == pytest.approx(np.sin(np.quantile(new, [0.025, 0.975])) ** 2, abs=0.01)


@pytest.mark.parametrize(("n_cohorts", "effect", "spread"), [(3, 1.0, 0.4), (6, 0.0, 0.3), (6, 2.0, 0.5)])
def test_the_range_holds_a_new_cohorts_true_auc(n_cohorts, effect, spread):
    assert coverage(n_cohorts, effect, spread, runs=200) > 0.85


@pytest.mark.parametrize(
    ("effects", "verdict"),
    [
        ((2, 2, 2, 2), Verdict.HOLDS),
        ((0.1, 3, 2, 1.5, 1, 2), Verdict.ON_AVERAGE),
        ((-0.5, 3), Verdict.UNPROVEN),
        ((0, 0.3, 0, 0.2), Verdict.FAILS),
    ],
)
def test_the_verdict_follows_the_mean_and_the_range(effects, verdict):
    assert summarised(transfers(*effects))[1].verdict == verdict


@pytest.mark.parametrize("mark", ["is_uncalibrated", "is_confounded"])
@pytest.mark.parametrize(("n_marked", "n", "expected"), [(0, 2, False), (1, 3, False), (2, 4, True), (2, 3, True)])
def test_the_summary_has_a_mark_if_half_of_the_transfers_do(mark, n_marked, n, expected):
    estimates = [replace(each, **{mark: index < n_marked}) for index, each in enumerate(transfers(*[2] * n))]
    summary, _ = summarised(estimates)
    assert {name for name, value in vars(summary).items() if name in MARKS and value} == ({mark} if expected else set())


def test_a_cohort_of_controls_counts_for_specificity_only():
    both, controls = transfers(2, 2), transfers(0, share=0)
    estimate, note = summarised(both + controls)
    assert [note.outlooks[name].n_cohorts for name in ("auc", "sensitivity", "specificity")] == [2, 2, 3]
    assert "ppv" not in estimate.metrics.name
    assert word(summarised(both[:1] + controls)[1]).startswith("Over the 2 cohorts, specificity is")


def test_strata_of_the_same_donors_give_a_wider_range():
    pooled = replace(synthetic(240), strata=np.repeat(["a", "b", "c"], 80))
    estimates = [replace(each, stratum=name) for each, name in zip(transfers(1, 1, 1), "abc", strict=True)]
    shared = replace(pooled, subjects=np.tile(np.arange(80), 3).astype(str))
    apart, together = (after_leaving_out(each, estimates)[1].outlooks["auc"] for each in (pooled, shared))
    assert together.low < apart.low < apart.high < together.high


def test_a_panel_that_works_within_each_cohort_only_is_said_not_to_transfer():
    cohorts = [synthetic(40, 12, markers=0, seed=seed, name=f"c{seed}") for seed in range(3)]
    for index, cohort in enumerate(cohorts):
        cohort.values[cohort.is_case, index] += 5
    found = discover(pool_cohorts(cohorts, name="all"), by(), Checks(repeats=1, leave_out_strata=True))
    summary, nested = found.estimates[:2]
    assert (summary.protocol, nested.protocol) == ("next_cohort", "nested")
    assert nested.metrics["auc"] > 0.8
    assert word(found.notes[0]).startswith("The panel does not transfer")


@pytest.mark.parametrize("family", ["autism_stool", "melanoma_icb_response"])
def test_real_families_that_transfer_at_chance_are_said_to(shared, family):
    cohorts = []
    for file in sorted((shared / "data/families" / family).glob("*.parquet")):
        table = pd.read_parquet(file).set_index("sample_id")
        values = table.drop(columns=["class", "age", "sex"], errors="ignore")
        logarithms = np.log2(values + 1e-5) if family == "autism_stool" else values
        ids, is_case = (np.array(table.index, str), np.array(values.columns, str)), table["class"] == "case"
        cohorts.append(Cohort(file.stem, *ids, logarithms.to_numpy(float), TwoClasses(is_case.to_numpy())))
    found = discover(pool_cohorts(cohorts, name=family), by(max_size=5), Checks(nested=False, leave_out_strata=True))
    assert word(found.notes[0]).startswith("The panel does not transfer")
