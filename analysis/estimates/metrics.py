"""From per-sample answers to an estimate: eight metrics with intervals, a confusion matrix, a curve."""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln

from panelhouse.analysis.cohort import Cohort, Ints
from panelhouse.analysis.estimates.intervals import (
    SubjectCounter,
    auc_score_interval,
    auc_variance,
    proportion_interval,
    resampled_auc_interval,
)
from panelhouse.analysis.estimates.results import (
    FROZEN_PROTOCOLS,
    Confusion,
    Estimate,
    Metrics,
    Predictions,
)
from panelhouse.analysis.estimates.roc import Placements, place, roc_curve, subject_influence, wald
from panelhouse.analysis.pipeline.models import Scores

Row = tuple[str, float, float, float, str]
Answer = tuple[Ints | int, Ints | int, Ints, Scores]
"""Repeat, fold, the predicted rows, and their scores."""

DELONG_MIN_SUBJECTS = 30
"""Per class. With fewer, DeLong's interval misses the truth too often."""

# Cells of the confusion matrix, numbered 2 * is_case + predicted_case.
TN, FP, FN, TP = range(4)
PROPORTIONS = {
    "accuracy": ([TP, TN], [TP, TN, FP, FN]),
    "sensitivity": ([TP], [TP, FN]),
    "specificity": ([TN], [TN, FP]),
    "ppv": ([TP], [TP, FP]),
    "npv": ([TN], [TN, FN]),
}
COMPLEMENTS = {"ppv": "fdr", "npv": "for"}


def gather(cohort: Cohort, answers: Sequence[Answer]) -> Predictions:
    """One table from the answers of several models."""
    repeats, folds, rows, scores = zip(*answers, strict=True)
    repeat, fold = (
        np.concatenate([np.broadcast_to(key, len(tested)) for key, tested in zip(keys, rows, strict=True)])
        for keys in (repeats, folds)
    )
    sample = np.concatenate(rows)
    probabilities = [each.probability for each in scores if each.probability is not None]
    return Predictions(
        repeat=repeat,
        fold=fold,
        sample=sample,
        sample_id=cohort.sample_ids[sample],
        subject=cohort.subject_codes()[sample],
        is_case=cohort.is_case[sample],
        score=np.concatenate([each.score for each in scores]),
        predicted_case=np.concatenate([each.predicted_case for each in scores]),
        probability=np.concatenate(probabilities) if len(probabilities) == len(scores) else None,
    )


def summarise(
    predictions: Predictions,
    *,
    protocol: str,
    classifier: str,
    cohort: str,
    train_cohort: str,
    is_corrected: bool,
) -> Estimate:
    """Proportions are means over repeats. The AUC is the mean over folds, so `loocv` has none."""
    cell = 2 * predictions.is_case + predictions.predicted_case
    counts = np.bincount(4 * predictions.repeat + cell, minlength=4 * (predictions.repeat.max() + 1))
    counts = counts.reshape(-1, 4)
    counter = SubjectCounter(predictions, cell, n_cells=4)
    rows = _proportion_rows(counts, counter, protocol)
    placements = place(predictions, pool_folds=protocol == "loocv")
    has_curve = placements.weight.any()
    if has_curve and protocol != "loocv":
        rows.append(_auc_row(predictions, placements, counter([TP, FN]), counter([TN, FP]), protocol))
    tn, fp, fn, tp = counts.mean(axis=0).tolist()
    return Estimate(
        protocol,
        classifier,
        cohort,
        train_cohort,
        is_corrected,
        metric_table(rows),
        predictions,
        Confusion(tp, fp, fn, tn, fisher_exact(round(tp), round(fp), round(fn), round(tn))),
        roc_curve(predictions, placements) if has_curve else None,
    )


def search_estimate(cohort: Cohort, metric: str, value: float, classifier: str, is_corrected: bool) -> Estimate:
    """The score that a selector maximised. Its interval shows sampling error, not its optimism."""
    if metric == "auc":
        interval = resampled_auc_interval(value, *cohort.count_subjects(), "search")
    else:
        interval = proportion_interval(value, cohort.subject_codes().max() + 1, "search")
    metrics = metric_table([(metric, value, *interval)])
    return Estimate("search", classifier, cohort.name, cohort.name, is_corrected, metrics)


def fisher_exact(tp: int, fp: int, fn: int, tn: int) -> float:
    """The share of tables with these margins that are no likelier than this one."""
    cases, called = tp + fn, tp + fp
    hits = np.arange(max(0, tp - tn), min(cases, called) + 1)
    log_odds = -gammaln(1 + np.array([hits, cases - hits, called - hits, tn - tp + hits])).sum(axis=0)
    odds = np.exp(log_odds - log_odds.max())
    return float(odds[log_odds <= log_odds[hits == tp] + 1e-7].sum() / odds.sum())


def _auc_row(predictions: Predictions, placements: Placements, n_cases: float, n_controls: float, protocol: str) -> Row:
    auc = placements.auc
    if protocol not in FROZEN_PROTOCOLS:
        return "auc", auc, *resampled_auc_interval(auc, n_cases, n_controls, protocol)
    normal = wald(auc, subject_influence(predictions, placements), null=0.5, lowest=0.0)
    has_spread = normal.standard_error > 1e-12
    if has_spread and min(n_cases, n_controls) >= DELONG_MIN_SUBJECTS:
        return "auc", auc, normal.ci_low, normal.ci_high, "DeLong"
    # Classes of unequal spread vary more than Hanley and McNeil's model allows, as DeLong's variance shows.
    excess = normal.standard_error**2 / float(auc_variance(auc, n_cases, n_controls)) if has_spread else 1.0
    return "auc", auc, *auc_score_interval(auc, n_cases, n_controls, max(excess, 1.0)), "Newcombe score"


def _proportion_rows(counts: Ints, counter: SubjectCounter, protocol: str) -> list[Row]:
    """`counts` is repeats by cells."""
    table = counts.sum(axis=0).reshape(2, 2)
    by_chance = np.outer(table.sum(axis=1), table.sum(axis=0)).ravel()
    rows: list[Row] = []
    for name, (hits, among) in PROPORTIONS.items():
        totals = counts[:, among].sum(axis=1)
        if totals.any():
            value = float(np.mean(counts[totals > 0][:, hits].sum(axis=1) / totals[totals > 0]))
            chance = by_chance[hits].sum() / by_chance[among].sum()
            rows.append((name, value, *proportion_interval(value, counter(among), protocol, chance=chance)))
    return rows + [
        (COMPLEMENTS[name], 1 - value, 1 - high, 1 - low, method)
        for name, value, low, high, method in rows
        if name in COMPLEMENTS
    ]


def metric_table(rows: Sequence[Row]) -> Metrics:
    """Columns from rows of name, value, the two limits and their method."""
    return Metrics(*(np.array(column) for column in zip(*rows, strict=True)))
