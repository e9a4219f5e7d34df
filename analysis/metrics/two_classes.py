"""The metrics of calls and scores of two classes, with a confusion matrix and a curve."""

from dataclasses import replace

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.metrics.instability import instability
from panelhouse.analysis.metrics.intervals import (
    SubjectCounter,
    auc_score_interval,
    auc_variance,
    proportion_interval,
    resampled_auc_interval,
)
from panelhouse.analysis.metrics.results import Confusion, Measures, MetricRow, Metrics, PredictionRows, Ranged
from panelhouse.analysis.metrics.roc import Placements, place, roc_curve, subject_influence, wald
from panelhouse.analysis.significance import fisher_p_value
from panelhouse.analysis.vocabulary import Metric, Protocol

DELONG_MIN_SUBJECTS = 30
"""Per class. With fewer, DeLong's interval misses the truth too often."""

# Cells of the confusion matrix, numbered 2 * is_case + predicted_case.
TN, FP, FN, TP = range(4)
PROPORTIONS = {
    Metric.ACCURACY: ([TP, TN], [TP, TN, FP, FN]),
    Metric.SENSITIVITY: ([TP], [TP, FN]),
    Metric.SPECIFICITY: ([TN], [TN, FP]),
    Metric.PPV: ([TP], [TP, FP]),
    Metric.NPV: ([TN], [TN, FN]),
}
COMPLEMENTS = {Metric.PPV: Metric.FDR, Metric.NPV: Metric.FOR}


def measure(predictions: PredictionRows, protocol: Protocol) -> Measures:
    """The metrics, the curve and the confusion matrix."""
    _, counts = _cells(predictions)
    return replace(without_confusion(predictions, protocol), confusion=confusion_of(counts.mean(axis=0)))


def without_confusion(
    predictions: PredictionRows, protocol: Protocol, *, delong_from: float = DELONG_MIN_SUBJECTS
) -> Measures:
    """Proportions are means over repeats. The AUC is the mean over folds, so `loocv` has none.

    A frozen AUC has DeLong's interval with `delong_from` subjects in each class, and a score interval with fewer.
    """
    cell, counts = _cells(predictions)
    counter = SubjectCounter(predictions, cell, n_cells=4)
    unsettled = instability(predictions)
    rows = _proportion_rows(counts, counter, protocol, unsettled)
    placements = place(predictions, pool_folds=protocol == Protocol.LOOCV)
    has_curve = placements.weight.any()
    if has_curve and protocol != Protocol.LOOCV:
        n_cases, n_controls = counter([TP, FN]), counter([TN, FP])
        rows.append(_auc_row(predictions, placements, n_cases, n_controls, protocol, unsettled, delong_from))
    rows += _balanced_accuracy(rows)
    return Measures(Metrics.of(rows), roc=roc_curve(predictions, placements) if has_curve else None)


def _cells(predictions: PredictionRows) -> tuple[Ints, Ints]:
    """Each prediction's cell, and their counts as repeats by cells."""
    cell = 2 * predictions.is_case + predictions.predicted_case
    counts = np.bincount(4 * predictions.repeat + cell, minlength=4 * (predictions.repeat.max() + 1))
    return cell, counts.reshape(-1, 4)


def _balanced_accuracy(rows: list[MetricRow]) -> list[MetricRow]:
    """The mean of sensitivity and specificity. Its limits combine theirs by MOVER (Zou and Donner 2008)."""
    both = [row for row in rows if row[0] in (Metric.SENSITIVITY, Metric.SPECIFICITY)]
    if len(both) < 2:
        return []
    return [(Metric.BALANCED_ACCURACY, *mean_of(np.array([row[1:4] for row in both])), f"MOVER of {both[0][4]}")]


def mean_of(independent: Floats) -> Ranged:
    """Of rows that each have a value and its limits."""
    values, lows, highs = independent.T
    mean = values.mean()
    below = np.hypot.reduce(values - lows)
    above = np.hypot.reduce(highs - values)
    return mean, mean - below / len(values), mean + above / len(values)


def confusion_of(mean_counts: Floats) -> Confusion:
    """From the cells in their order."""
    tn, fp, fn, tp = mean_counts.tolist()
    hits, false_alarms = round(tp), round(fp)
    p_value = fisher_p_value(hits, hits + round(fn), false_alarms + round(tn), hits + false_alarms)
    return Confusion(tp, fp, fn, tn, p_value)


def cells_of(confusion: Confusion) -> tuple[float, float, float, float]:
    return confusion.true_negatives, confusion.false_positives, confusion.false_negatives, confusion.true_positives


def _auc_row(
    predictions: PredictionRows,
    placements: Placements,
    n_cases: float,
    n_controls: float,
    protocol: Protocol,
    unsettled: float,
    delong_from: float,
) -> MetricRow:
    auc = placements.auc
    if not protocol.is_frozen:
        return Metric.AUC, auc, *resampled_auc_interval(auc, n_cases, n_controls, protocol, unsettled)
    normal = wald(auc, subject_influence(predictions, placements), null=0.5, lowest=0.0)
    has_spread = normal.standard_error > 1e-12
    if has_spread and min(n_cases, n_controls) >= delong_from:
        return Metric.AUC, auc, normal.ci_low, normal.ci_high, "DeLong"
    # Classes of unequal spread vary more than Hanley and McNeil's model allows, as DeLong's variance shows.
    excess = normal.standard_error**2 / float(auc_variance(auc, n_cases, n_controls)) if has_spread else 1.0
    return Metric.AUC, auc, *auc_score_interval(auc, n_cases, n_controls, max(excess, 1.0)), "Newcombe score"


def _proportion_rows(counts: Ints, counter: SubjectCounter, protocol: Protocol, unsettled: float) -> list[MetricRow]:
    """`counts` is repeats by cells."""
    table = counts.sum(axis=0).reshape(2, 2)
    by_chance = np.outer(table.sum(axis=1), table.sum(axis=0)).ravel()
    rows: list[MetricRow] = []
    for name, (hits, among) in PROPORTIONS.items():
        totals = counts[:, among].sum(axis=1)
        if totals.any():
            value = float(np.mean(counts[totals > 0][:, hits].sum(axis=1) / totals[totals > 0]))
            chance = by_chance[hits].sum() / by_chance[among].sum()
            # A call flips whenever a score crosses the cut, so calls settle with the scores' SD, not their variance.
            interval = proportion_interval(value, counter(among), protocol, chance=chance, instability=unsettled**0.5)
            rows.append((name, value, *interval))
    return rows + [
        (COMPLEMENTS[name], 1 - value, 1 - high, 1 - low, method)
        for name, value, low, high, method in rows
        if name in COMPLEMENTS
    ]
