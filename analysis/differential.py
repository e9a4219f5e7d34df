"""How each feature differs between cases and controls: difference, t, AUC, p and false discovery rate."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, polygamma, stdtr

from panelhouse.analysis.arrays import Bools, Floats, Ints, Texts, moments
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.steps.base import CORRECTED, Recipe
from panelhouse.analysis.steps.pipeline import fit_pipeline, whole_assay_done
from panelhouse.analysis.tasks import run_tasks

TESTS = ("moderated", "welch")
_BLOCK_VALUES = 2**20


@dataclass(frozen=True)
class Differential:
    """One entry per feature; NaN where a feature is constant or has too few values.

    `difference` is cases minus controls, so a log2 fold change on a log2 scale. `auc` is above 0.5 where
    cases are higher. Counts are of subjects. `is_paired` says that differences within subjects were tested.
    """

    feature_ids: Texts
    n_cases: Ints
    n_controls: Ints
    case_mean: Floats
    control_mean: Floats
    difference: Floats
    t: Floats
    auc: Floats
    p_value: Floats
    fdr: Floats
    is_paired: bool


def differential(cohort: Cohort, *, test: str = "moderated", recipe: Recipe = CORRECTED) -> Differential:
    """Test every feature after floors and correction, leaving gaps out.

    `moderated` shrinks each variance towards the features' common one (Smyth 2004); `welch` lets the classes'
    variances differ. A subject's samples of one class are averaged. If every subject gives both classes, the
    test is paired.
    """
    if test not in TESTS:
        raise AnalysisError(f"Unknown test {test!r}. Choose {' or '.join(TESTS)}.")
    cohort.require(2, "A differential test")
    is_paired = cohort.count_subjects() == (cohort.subject_codes().max() + 1,) * 2
    width = max(1, _BLOCK_VALUES // len(cohort.is_case))
    blocks = [slice(start, start + width) for start in range(0, len(cohort.feature_ids), width)]
    shared = cohort, *whole_assay_done(cohort, recipe), "paired" if is_paired else test
    summaries = run_tasks(_summarise, shared, blocks, stage="Testing features", local=True)
    n_cases, n_controls, case_mean, control_mean, auc, difference, variance, freedom, scale = np.hstack(summaries)
    with np.errstate(divide="ignore", invalid="ignore"):
        if test == "moderated":
            variance, freedom = _moderate(variance, freedom)
        t = np.where(variance > 0, difference / np.sqrt(variance * scale), np.nan)
    p_value = 2 * stdtr(freedom, -np.abs(t))
    return Differential(
        cohort.feature_ids, n_cases.astype(np.intp), n_controls.astype(np.intp), case_mean, control_mean,
        difference, t, auc, p_value, false_discovery_rates(p_value), bool(is_paired),
    )  # fmt: skip


def _summarise(shared: tuple[Cohort, Cohort, Recipe, str], block: slice) -> Floats:
    """Rows of per-feature statistics. The last three give the difference a variance of `variance * scale`."""
    measured, whole, recipe, test = shared
    cohort = whole.columns(np.arange(len(whole.feature_ids))[block])
    values, codes = fit_pipeline(cohort, recipe=recipe)[0].with_gaps(cohort), cohort.subject_codes()
    cases, controls = (_by_subject(values[rows], codes[rows]) for rows in (cohort.is_case, ~cohort.is_case))
    n_cases, case_mean, case_squares = moments(cases)
    n_controls, control_mean, control_squares = moments(controls)
    case_mean, control_mean = np.where(n_cases, case_mean, np.nan), np.where(n_controls, control_mean, np.nan)
    difference = case_mean - control_mean
    # Rounding in the correction must not make a constant feature look like one with a tiny variance.
    varies = np.ones(len(difference), dtype=bool)
    for stage in (measured.values[:, block], cohort.values):
        varies &= np.fmax.reduce(stage, axis=0) > np.fmin.reduce(stage, axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        if test == "paired":
            count, difference, squares = moments(cases - controls)
            difference, freedom, scale = np.where(count, difference, np.nan), count - 1.0, 1 / count
            variance = squares / freedom
        elif test == "welch":
            one, other = case_squares / (n_cases - 1) / n_cases, control_squares / (n_controls - 1) / n_controls
            variance, scale = one + other, np.ones(len(one))
            freedom = variance**2 / (one**2 / (n_cases - 1) + other**2 / (n_controls - 1))
        else:
            freedom, scale = n_cases + n_controls - 2.0, 1 / n_cases + 1 / n_controls
            variance = (case_squares + control_squares) / freedom
        auc = _auc(cases, controls, n_cases, n_controls)
    variance = np.where(varies & (freedom > 0) & np.isfinite(difference), variance, np.nan)
    auc = np.where(varies | np.isnan(auc), auc, 0.5)
    return np.array([n_cases, n_controls, case_mean, control_mean, auc, difference, variance, freedom, scale])


def false_discovery_rates(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's (1995) adjusted p-values. A NaN stays, and does not count as a test."""
    from scipy.stats import false_discovery_control

    is_tested: Bools = ~np.isnan(p_values)
    rates = np.full(len(p_values), np.nan)
    rates[is_tested] = false_discovery_control(p_values[is_tested])
    return rates


def _by_subject(values: Floats, codes: Ints) -> Floats:
    subjects = np.unique(codes)
    if len(subjects) == len(codes):
        return values[np.argsort(codes)]
    summaries = (moments(values[codes == subject]) for subject in subjects)
    return np.array([np.where(count, mean, np.nan) for count, mean, _ in summaries])


def _moderate(variance: Floats, freedom: Floats) -> tuple[Floats, Floats]:
    """Posterior variances and their degrees of freedom, under a prior fitted to the moments of log variance."""
    from scipy.optimize import brentq

    usable = variance > 0
    if usable.sum() < 3:
        return variance, freedom
    half = freedom[usable] / 2
    # A variance that is zero but for rounding would dominate the moments of the logarithms.
    floored = np.maximum(variance[usable], 1e-5 * np.median(variance[usable]))
    unbiased = np.log(floored) - digamma(half) + np.log(half)
    excess = unbiased.var(ddof=1) - polygamma(1, half).mean()
    total = freedom[usable].sum()
    if excess <= 1e-8:
        return np.where(np.isnan(variance), np.nan, floored.mean()), np.full(len(variance), total)
    prior_half = brentq(lambda x: polygamma(1, x) - excess, 1e-4, 1e9)
    prior_variance = np.exp(unbiased.mean() + digamma(prior_half) - np.log(prior_half))
    posterior = (2 * prior_half * prior_variance + freedom * variance) / (2 * prior_half + freedom)
    return posterior, np.minimum(freedom + 2 * prior_half, total)


def _auc(cases: Floats, controls: Floats, n_cases: Ints, n_controls: Ints) -> Floats:
    from scipy.stats import rankdata

    # Gaps rank last, which leaves the ranks of the measured values as they are.
    stacked = np.vstack([cases, controls]).T
    ranks = rankdata(np.where(np.isnan(stacked), np.inf, stacked), axis=1)[:, : len(cases)]
    rank_sum = np.where(np.isnan(cases.T), 0, ranks).sum(axis=1)
    return (rank_sum - n_cases * (n_cases + 1) / 2) / (n_cases * n_controls)
