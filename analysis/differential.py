"""How each feature differs between cases and controls: limma's linear model, and what describes it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr, stdtrit

from panelhouse.analysis.arrays import Floats, Ints, Texts, moments
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.linear import Fits, least_squares
from panelhouse.analysis.moderation import moderate
from panelhouse.analysis.notes import Note
from panelhouse.analysis.observations import Observations, observations_of
from panelhouse.analysis.outcomes import Number
from panelhouse.analysis.pairing import consensus_correlation, find_pairs, with_correlation, within_pairs
from panelhouse.analysis.significance import FDR_LEVEL, false_discovery_rates
from panelhouse.analysis.steps.base import CORRECTED, Recipe
from panelhouse.analysis.vocabulary import OutcomeKind, Scale


@dataclass(frozen=True)
class DifferentialResult(Note):
    """`n_pairs` subjects give both classes. Where others do not, `correlation` is that within a pair."""

    cohort: str
    n_tested: int
    n_higher: int
    n_lower: int
    adjusted_for: tuple[str, ...]
    n_pairs: int
    correlation: float | None
    has_trend: bool
    outcome: str = OutcomeKind.TWO_CLASSES


@dataclass(frozen=True)
class Differential:
    """One entry per feature; NaN where a feature is constant or one class has no value. Counts are of subjects.

    `difference` is cases minus controls, adjusted, so a log2 fold change on a log2 scale. The class means and
    `auc`, which is above 0.5 where cases are higher, are not adjusted.

    For a number, `difference` is the feature's slope on it. For a time to an event it is the log hazard ratio per
    standard deviation of the feature, and `t` is Wald's z. What describes the classes is then NaN.
    """

    feature_ids: Texts
    n_cases: Ints | Floats
    n_controls: Ints | Floats
    case_mean: Floats
    control_mean: Floats
    difference: Floats
    se: Floats
    ci_low: Floats
    ci_high: Floats
    t: Floats
    auc: Floats
    p_value: Floats
    fdr: Floats
    result: DifferentialResult


def differential(cohort: Cohort, *, recipe: Recipe = CORRECTED) -> Differential:
    """Test every feature by a moderated t in a linear model of the class, the covariates and the batch.

    Gaps are left out, and a subject's samples of one class are averaged. Subjects that give both classes are
    paired. For counts, the prior variance follows the feature's level.
    """
    cohort.require(2, "A differential test")
    found = observations_of(cohort, recipe)
    if not cohort.has_two_classes:
        return _of_other_outcome(found)
    from panelhouse.analysis.two_samples import describe_classes  # numba

    is_case = found.cohort.is_case
    n_cases, n_controls, case_mean, control_mean, auc = describe_classes(found.cohort.values, is_case)
    fits, n_pairs, correlation = _fit(found, np.column_stack([found.adjusters, is_case]))
    _require_tested(cohort, fits.coefficient * fits.variance)
    has_trend = cohort.scale == Scale.COUNTS
    level = np.nansum([n_cases * case_mean, n_controls * control_mean], axis=0) / np.maximum(n_cases + n_controls, 1)
    tested = _tested(found, *_moderated(fits, level if has_trend else None), has_trend=has_trend)
    return replace(
        tested,
        n_cases=n_cases.astype(np.intp),
        n_controls=n_controls.astype(np.intp),
        case_mean=case_mean,
        control_mean=control_mean,
        auc=auc,
        result=replace(tested.result, n_pairs=n_pairs, correlation=correlation),
    )


def _of_other_outcome(found: Observations) -> Differential:
    cohort, outcome = found.cohort, found.cohort.outcome
    if isinstance(outcome, Number):
        fits = least_squares(cohort.values, np.column_stack([found.adjusters, outcome.outcome_value]))
        _require_tested(cohort, fits.coefficient * fits.variance)
        has_trend = cohort.scale == Scale.COUNTS
        return _tested(found, *_moderated(fits, moments(cohort.values)[1] if has_trend else None), has_trend=has_trend)
    effects = outcome.effect_sizes(cohort.values, found.adjusters)
    _require_tested(cohort, effects.size)
    return _tested(found, effects.size, np.sqrt(effects.variance), np.full(len(effects.size), np.inf), has_trend=False)


def _moderated(fits: Fits, trend_on: Floats | None) -> tuple[Floats, Floats, Floats]:
    """The coefficients, their standard errors and their degrees of freedom."""
    variance, freedom = moderate(fits.variance, fits.freedom, trend_on)
    return fits.coefficient, np.sqrt(fits.unscaled * np.where(variance > 0, variance, np.nan)), freedom


def _tested(found: Observations, effect: Floats, se: Floats, freedom: Floats, *, has_trend: bool) -> Differential:
    """Without what describes two classes."""
    cohort = found.cohort
    t = effect / se
    none = np.full(len(effect), np.nan)
    p_value = 2 * stdtr(freedom, -np.abs(t))
    fdr = false_discovery_rates(p_value)
    freedoms, which = np.unique(freedom, return_inverse=True)
    reach = se * stdtrit(freedoms, 0.975)[which]
    n_higher, n_lower = (int(np.sum((fdr < FDR_LEVEL) & side)) for side in (t > 0, t < 0))
    n_tested = int(np.sum(~np.isnan(t)))
    result = DifferentialResult(
        cohort=cohort.name,
        n_tested=n_tested,
        n_higher=n_higher,
        n_lower=n_lower,
        adjusted_for=found.adjusted_for,
        n_pairs=0,
        correlation=None,
        has_trend=has_trend,
        outcome=cohort.outcome.name,
    )
    return Differential(
        feature_ids=cohort.feature_ids,
        n_cases=none,
        n_controls=none,
        case_mean=none,
        control_mean=none,
        difference=effect,
        se=se,
        ci_low=effect - reach,
        ci_high=effect + reach,
        t=t,
        auc=none,
        p_value=p_value,
        fdr=fdr,
        result=result,
    )


def _require_tested(cohort: Cohort, statistics: Floats) -> None:
    if np.isnan(statistics).all():
        raise AnalysisError(
            f"No feature of {cohort.name} has enough different values to be tested beside its covariates and "
            "batches. Define it with fewer of these, or with more samples."
        )


def _fit(found: Observations, design: Floats) -> tuple[Fits, int, float | None]:
    """With the number of pairs, and their correlation if one was used."""
    values, pairs = found.cohort.values, find_pairs(found.subjects)
    if not len(pairs.first):
        return least_squares(values, design), 0, None
    if not len(pairs.single):
        return within_pairs(values, design, pairs), len(pairs.first), None
    correlation = consensus_correlation(values, design, pairs)
    return with_correlation(values, design, pairs, correlation), len(pairs.first), correlation
