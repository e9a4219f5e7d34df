"""The metrics and curves of predicted times to an event."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints, Texts
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.hazard_ratios import log_hazard_ratios
from panelhouse.analysis.metrics.intervals import Z, auc_score_interval, auc_variance, widened
from panelhouse.analysis.metrics.results import Measures, MetricRow, Metrics, PredictionRows, Ranged
from panelhouse.analysis.vocabulary import Metric, Protocol, RiskGroup


class Concordance(NamedTuple):
    """`value` is NaN without a pair. `influence` is by subject: the infinitesimal jackknife.

    `null_variance` is that of a useless score over the same pairs, as in Gehan's (1965) test.
    """

    value: float
    influence: Floats
    null_variance: float


@dataclass(frozen=True)
class SurvivalCurves:
    """Kaplan and Meier's estimate in each risk group, at time 0 and at each time when a subject leaves it."""

    risk_group: Texts
    time: Floats
    survival: Floats
    ci_low: Floats
    ci_high: Floats
    n_at_risk: Ints


@dataclass(frozen=True)
class RiskCalibration:
    """For each risk group, the mean predicted risk by the horizon, and Kaplan and Meier's."""

    predicted: Floats
    observed: Floats
    ci_low: Floats
    ci_high: Floats
    n_subjects: Floats


def measure(predictions: PredictionRows, protocol: Protocol, horizon: float) -> Measures:
    """Samples are compared only with those that the same model predicted. Curves are of the first repeat."""
    time, is_event = predictions.details["time"], predictions.is_case
    overall = harrell(predictions)
    if np.isnan(overall.value):
        raise AnalysisError(
            f"No event among the predicted samples ({predictions.sample_id[0]} and others) comes while another is "
            "still followed, so nothing can be measured. Use a cohort or stratum with events."
        )

    def row(metric: Metric, found: Concordance, cases: Bools, others: Bools) -> MetricRow:
        counts = [len(np.unique(predictions.subject[rows])) for rows in (cases, others)]
        expected = float(auc_variance(found.value, *counts))
        # A few events can show little spread by luck, so the pairs themselves set a floor.
        least = found.null_variance / float(auc_variance(0.5, *counts))
        excess = max(float(found.influence @ found.influence) / expected, least) if expected > 1e-12 else least

        def limits(value: float, inflation: float) -> tuple[float, float]:
            return auc_score_interval(value, counts[0], counts[1], excess * inflation)

        return metric, found.value, *widened(limits, found.value, 0.5, protocol, "Jackknife score")

    rows = [row(Metric.C_INDEX, overall, is_event, np.ones_like(is_event))]
    by_horizon = auc_at(predictions, horizon)
    if not np.isnan(by_horizon.value):
        rows.append(row(Metric.AUC, by_horizon, is_event & (time <= horizon), time > horizon))
    once = np.unique(predictions.repeat * (predictions.subject.max() + 1) + predictions.subject, return_index=True)[1]
    rows += _hazard_ratio(predictions, once, protocol)
    first = once[predictions.repeat[once] == 0]
    return Measures(Metrics.of(rows), tables=_curves(predictions, first, horizon))


def harrell(predictions: PredictionRows) -> Concordance:
    """Harrell's C. A sample that is censored at the time of an event outlived it; tied events are not compared."""
    return _concordance(predictions, _turns(predictions), predictions.is_case.astype(float))


def auc_at(predictions: PredictionRows, horizon: float) -> Concordance:
    """Events by the horizon against samples that outlive it: the estimate of Uno et al. (2007)."""
    outlives = predictions.details["time"] > horizon
    return _concordance(predictions, outlives.astype(np.intp), censoring_weights(predictions, horizon) * ~outlives)


def censoring_weights(predictions: PredictionRows, horizon: float) -> Floats:
    """A sample whose state at the horizon is known stands for those like it that were censored, which get 0.

    Its weight is the inverse of the share still followed then, by Kaplan and Meier's curve of the censoring.
    At a tied time the events come first, and so are not at risk of being censored.
    """
    time, is_event = predictions.details["time"], predictions.is_case
    once = np.unique(predictions.sample, return_index=True)[1]
    turn = _turns(predictions)
    turns, followed = kaplan_meier(turn[once].astype(float), ~is_event[once])[:2]
    last = np.searchsorted(turns, np.where(time > horizon, turn[time <= horizon].max(initial=0), turn))
    is_known = is_event | (time > horizon)
    return np.divide(1, followed[last], out=np.zeros(len(time)), where=is_known)


def _turns(predictions: PredictionRows) -> Ints:
    """The order of leaving, from 2. Events leave before the samples that are censored at their time."""
    return 2 * (np.unique(predictions.details["time"], return_inverse=True)[1] + 1) + ~predictions.is_case


def kaplan_meier(time: Floats, is_event: Bools) -> tuple[Floats, Floats, Floats, Floats, Ints]:
    """The times from 0, the share without an event, its log-log limits, and the number at risk."""
    times, place, n_leaving = np.unique(np.r_[0.0, time], return_inverse=True, return_counts=True)
    n_leaving[0] -= 1
    n_events = np.bincount(place[1:], is_event, len(times))
    n_at_risk = np.cumsum(n_leaving[::-1])[::-1]
    survival = np.cumprod(1 - n_events / n_at_risk, dtype=np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        greenwood = np.cumsum(n_events / (n_at_risk * (n_at_risk - n_events)))
        power = np.where(survival < 1, np.exp(Z * np.sqrt(greenwood) / -np.log(survival)), np.nan)
    is_known = ~np.isnan(power)
    low, high = (np.where(is_known, survival**each, np.nan) for each in (power, 1 / power))
    return times, survival, low, high, n_at_risk


def risk_by(time: Floats, is_event: Bools, horizon: float) -> Ranged | None:
    """Kaplan and Meier's, with its limits. None where the follow-up ends before the horizon.

    A risk of 0 or 1 has no variance. Its limit is Clopper and Pearson's, among the samples whose fate is known.
    """
    times, survival, low, high, _ = kaplan_meier(time, is_event)
    at = np.searchsorted(times, horizon, "right") - 1
    if survival[at] == 0:
        return 1.0, float(0.025 ** (1 / is_event.sum())), 1.0
    if times[-1] < horizon:
        return None
    if survival[at] == 1:
        return 0.0, 0.0, float(1 - 0.025 ** (1 / np.sum(time >= horizon)))
    return 1 - survival[at], 1 - high[at], 1 - low[at]


def _concordance(predictions: PredictionRows, stage: Ints, weights: Floats) -> Concordance:
    """Among pairs of one model, the share in which the earlier `stage` has the higher score. Ties count half.

    A pair has the weight of its earlier sample.
    """
    model = predictions.model
    rank = np.unique(predictions.score, return_inverse=True)[1]
    as_later, lost = _among_earlier(model, stage, rank, weights)
    as_earlier, won = weights * _among_earlier(model, stage.max() - stage, rank, np.ones(len(rank)))
    wins, pairs = won + as_later - lost, as_earlier + as_later
    if not pairs.any():
        return Concordance(np.nan, np.zeros(predictions.subject.max() + 1), np.nan)
    value = float(np.clip(wins.sum() / pairs.sum(), 0, 1))
    influence, leverage = (
        np.bincount(predictions.subject, each) / as_earlier.sum()
        for each in (wins - value * pairs, as_earlier - as_later)
    )
    return Concordance(value, influence, float(leverage @ leverage) / 12)


def _among_earlier(model: Ints, stage: Ints, rank: Ints, weights: Floats) -> Floats:
    """For each sample, the weight of its model's samples at an earlier stage, and of those that also rank lower.

    As in a Fenwick tree, the earlier stages are one aligned block for each bit that is set in a sample's own. A pass
    for each bit sorts the blocks by rank, so the time is n log^2 n where all pairs would take n^2.
    """
    n = len(rank)
    totals = np.zeros((2, len(rank)))
    order = np.arange(len(rank))
    for bit in range(int(stage.max()).bit_length()):
        block = stage >> bit
        key = (model.astype(np.int64) * (stage.max() + 1) + block) * n + rank
        order = order[np.argsort(key[order], kind="stable")]
        asking = order[block[order] % 2 == 1]
        start, own = key[asking] - rank[asking] - n, key[asking] - n
        places = np.searchsorted(key[order], [start, own, own + 1, start + n])
        first, below, level, last = np.r_[0.0, np.cumsum(weights[order])][places]
        totals[:, asking] += [last - first, (below + level) / 2 - first]
    return totals


def _hazard_ratio(predictions: PredictionRows, rows: Ints, protocol: Protocol) -> list[MetricRow]:
    """Per standard deviation of each model's scores. `rows` have a subject once in each repeat."""
    score = predictions.standardised(predictions.score)[rows, None]
    n = len(np.unique(predictions.subject[rows]))
    found = log_hazard_ratios(score, predictions.details["time"][rows], predictions.is_case[rows], score[:, :0])
    size = float(found.size[0])
    # The second term is the error of the standard deviation, for a normal score.
    margin = Z * np.sqrt(found.variance[0] * len(rows) / n + size**2 / (2 * n))
    if not margin < 100:
        return []

    def limits(value: float, inflation: float) -> tuple[float, float]:
        return value - margin * inflation**0.5, value + margin * inflation**0.5

    low, high, method = widened(limits, size, 0.0, protocol, "Wald")
    return [(Metric.HAZARD_RATIO, float(np.exp(size)), float(np.exp(low)), float(np.exp(high)), method)]


def _curves(predictions: PredictionRows, rows: Ints, horizon: float) -> tuple[object, ...]:
    assert predictions.probability is not None
    curves, points = [], []
    for group in RiskGroup:
        own = rows[predictions.details["predicted_group"][rows] == group]
        if not len(own):
            continue
        time = predictions.details["time"][own]
        is_event = predictions.is_case[own]
        curve = kaplan_meier(time, is_event)
        curves.append((np.full(len(curve[0]), group.value), *curve))
        risk = risk_by(time, is_event, horizon)
        if risk is not None:
            points.append((predictions.probability[own].mean(), *risk, len(own)))
    by_group = SurvivalCurves(*map(np.concatenate, zip(*curves, strict=True)))
    return by_group, RiskCalibration(*np.reshape(points, (-1, 5)).T)
