"""What transfers to several cohorts say of the next one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, softmax

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.metrics.intervals import Z
from panelhouse.analysis.metrics.results import Estimate, Metrics, Ranged
from panelhouse.analysis.notes import Note
from panelhouse.analysis.outcomes import Outcome
from panelhouse.analysis.vocabulary import Metric, Protocol

RANGE_METHOD = "prediction range"
LEAST_USEFUL_GAIN = 0.15
"""Over chance. An AUC of 0.65 is a difference of about half a standard deviation between the classes."""
LEFT_OUT_INFLATION = 2.0
"""A left-out cohort also trains the others' models, which can double the variance of their mean."""
TYPICAL_SPREAD = 0.1
"""The median of the half-Cauchy prior on the standard deviation between cohorts: about 0.08 at an AUC of 0.8."""

_SPREADS = TYPICAL_SPREAD * np.tan(np.pi / 2 * (np.arange(400) + 0.5) / 400)
"""Evenly spaced quantiles of that prior."""
_OF_THE_COHORT = (Metric.PPV, Metric.NPV, Metric.FDR, Metric.FOR, Metric.MAE, Metric.HAZARD_RATIO)
"""They depend on a cohort's share of cases or its spread, and are not summarised."""
_AS_FRACTIONS: dict[Metric, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    Metric.R2: (lambda r2: 1 / (2 - r2), lambda fraction: 2 - 1 / max(fraction, 1e-6)),
    Metric.CORRELATION: (lambda r: (1 + r) / 2, lambda fraction: 2 * fraction - 1),
}
"""For the metrics that can be negative, the way to a fraction and back."""


class Verdict(StrEnum):
    """Whether a panel transfers."""

    HOLDS = "holds"
    """Even the low end of the range for a new cohort beats chance."""
    ON_AVERAGE = "on average"
    NO_GAIN = "no gain"
    """It ranks samples, but is not shown to add to the covariates."""
    UNPROVEN = "unproven"
    FAILS = "fails"


class Outlook(NamedTuple):
    """A metric's `mean` over cohorts with its interval, and the 95% range of its true value in a new one."""

    n_cohorts: int
    mean: Ranged
    low: float
    high: float


class MeanGain(NamedTuple):
    """What the panel adds to `covariates`, on average over the cohorts that have any."""

    covariates: tuple[str, ...]
    mean: Ranged


@dataclass(frozen=True)
class NextCohortResult(Note):
    """`outlooks` are by metric. There is a verdict if two of the cohorts have the outcome's main `metric`."""

    cohorts: tuple[str, ...]
    are_left_out: bool
    metric: Metric
    outlooks: dict[str, Outlook]
    verdict: Verdict | None
    confounded: tuple[str, ...]
    is_optimistic: bool
    gain: MeanGain | None = None


def after_leaving_out(pooled: Cohort, estimates: Sequence[Estimate]) -> tuple[Estimate, NextCohortResult]:
    """The summary of those `estimates` that are frozen transfers to the strata of `pooled`."""
    transfers = [each for each in estimates if each.protocol == Protocol.TRANSFER]
    subjects = pooled.subject_codes()
    tested = [np.unique(subjects[pooled.strata == each.stratum]) for each in transfers]
    tests_per_subject = sum(map(len, tested)) / len(np.unique(np.concatenate(tested)))
    return next_cohort(transfers, pooled.outcome, pooled.name, inflation=LEFT_OUT_INFLATION * tests_per_subject)


def next_cohort(
    transfers: Sequence[Estimate], outcome: Outcome, name: str, *, inflation: float = 1.0
) -> tuple[Estimate, NextCohortResult]:
    """The summary of one classifier's frozen transfers to two or more cohorts, stored under the cohort `name`.

    `inflation` multiplies the variance of their mean, where they are not independent.
    """
    outlooks = {}
    for metric in Metric:
        measured = np.array([each.metrics.with_interval(metric) for each in transfers])
        measured = measured[~np.isnan(measured).any(axis=1)]
        if len(measured) > 1 and metric not in _OF_THE_COHORT:
            there, back = _AS_FRACTIONS.get(metric, (np.asarray, float))
            count, (value, ci_low, ci_high), low, high = outlook(there(measured), inflation)
            outlooks[metric] = Outlook(count, (back(value), back(ci_low), back(ci_high)), back(low), back(high))
    confounded = tuple(each.stratum or each.cohort for each in transfers if each.is_confounded)
    first = transfers[0]
    estimate = Estimate(
        Protocol.NEXT_COHORT,
        first.classifier,
        name,
        first.train_cohort,
        first.is_corrected,
        Metrics.of([(metric, each.mean[0], each.low, each.high, RANGE_METHOD) for metric, each in outlooks.items()]),
        is_optimistic=any(each.is_optimistic for each in transfers),
        is_confounded=len(confounded) >= len(transfers) / 2,
        is_uncalibrated=sum(each.is_uncalibrated for each in transfers) >= len(transfers) / 2,
        outcome=first.outcome,
        horizon=first.horizon,
    )
    main = outlooks.get(outcome.main_metric)
    gain = _mean_gain(transfers, inflation)
    return estimate, NextCohortResult(
        tuple(each.stratum or each.cohort for each in transfers),
        first.stratum is not None,
        outcome.main_metric,
        {str(metric): each for metric, each in outlooks.items()},
        None if main is None else _verdict(main, outcome.chance, gain),
        confounded,
        estimate.is_optimistic,
        gain,
    )


def outlook(measured: Floats, inflation: float = 1.0) -> Outlook:
    """From each cohort's fraction with its 95% limits, one cohort to a row.

    They are pooled as arcsines of their roots. There a variance hardly depends on the value, so that a cohort
    at 0 or 1 has a weight like any other. A few cohorts say little of the spread between them, and a range
    from its best estimate is too narrow, so every spread counts by its posterior probability.
    """
    from scipy.optimize import brentq

    angles, low, high = np.arcsin(np.sqrt(np.clip(measured, 0, 1))).T
    weights = 1 / (((high - low) / (2 * Z)) ** 2 + _SPREADS[:, None] ** 2)
    total = weights.sum(axis=1)
    means = weights @ angles / total
    scatter = (weights * (angles - means[:, None]) ** 2).sum(axis=1)
    posterior = softmax((np.log(weights).sum(axis=1) - np.log(total) - scatter) / 2)

    def quantile(share: float, variances: Floats) -> float:
        angle = brentq(lambda at: posterior @ ndtr((at - means) / np.sqrt(variances)) - share, -1e4, 1e4)
        return float(np.sin(np.clip(angle, 0, np.pi / 2)) ** 2)

    of_mean = inflation / total
    of_next = of_mean + _SPREADS**2
    mean = quantile(0.5, of_mean), quantile(0.025, of_mean), quantile(0.975, of_mean)
    return Outlook(len(angles), mean, quantile(0.025, of_next), quantile(0.975, of_next))


def _mean_gain(transfers: Sequence[Estimate], inflation: float) -> MeanGain | None:
    added = [each.added_value for each in transfers if each.added_value]
    if not added:
        return None
    mean = float(np.mean([each.gain for each in added]))
    margins = np.array([each.ci_high - each.ci_low for each in added]) / 2
    margin = float(np.sqrt(inflation * np.sum(margins**2))) / len(added)
    covariates = tuple(dict.fromkeys(name for each in added for name in each.covariates))
    return MeanGain(covariates, (mean, mean - margin, mean + margin))


def _verdict(found: Outlook, chance: float, gain: MeanGain | None) -> Verdict:
    value, ci_low, _ = found.mean
    if found.low <= chance and value < chance + LEAST_USEFUL_GAIN:
        return Verdict.FAILS
    if ci_low <= chance:
        return Verdict.UNPROVEN
    if gain and not gain.mean[1] > 0:
        return Verdict.NO_GAIN
    return Verdict.HOLDS if found.low > chance else Verdict.ON_AVERAGE
