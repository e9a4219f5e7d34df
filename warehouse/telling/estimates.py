"""Estimates as a table, and which of them are worth a row."""

from collections.abc import Iterable, Mapping, Sequence

from panelhouse.analysis.vocabulary import WITH_COVARIATES, Metric, Protocol
from panelhouse.display import Table
from panelhouse.results.stored import StoredEstimate, StoredMetric

Estimates = Sequence[StoredEstimate]

MARKS = {
    "optimistic": "these samples helped to choose the panel. Do not report it as accuracy.",
    "confounded": "covariates or a technical fact predict the label in this cohort.",
    "uncalibrated": "levels have shifted since training, so cuts and predicted values do not hold.",
    "stale": "an input has changed since. Run the command again.",
}

_OF_TWO_CLASSES = ("auc", "balanced_accuracy", "accuracy", "sensitivity", "specificity")
_OF_OTHER_OUTCOMES = ("c_index", "r2", "auc", "hazard_ratio", "mae", "correlation", "balanced_accuracy")
_MOST_TELLING = ("next_cohort", "transfer", "nested", "kfold", "holdout", "loocv", "transfer_aligned", "search")


def marks_of(estimate: StoredEstimate) -> list[str]:
    return [mark for mark in MARKS if getattr(estimate, f"is_{mark}")]


def of_the_panel(estimates: Estimates) -> list[StoredEstimate]:
    """Without those that a headline compares the panel with: the covariates' models, and its uncorrected twin."""
    corrected = {(each.run_id, each.protocol, each.cohort) for each in estimates if each.is_corrected}
    return [
        each
        for each in estimates
        if each.classifier not in WITH_COVARIATES
        and (each.is_corrected or (each.run_id, each.protocol, each.cohort) not in corrected)
    ]


def most_telling(estimates: Estimates) -> StoredEstimate:
    return min(estimates, key=lambda e: (e.is_stale, e.stratum is not None, _MOST_TELLING.index(e.protocol)))


def table_of(estimates: Estimates, pools: Iterable[Sequence[str]] = (), *, is_full: bool = False) -> Table:
    """Columns in which all rows agree are left out, but for the protocol."""
    pooled = {"+".join(parts) for parts in pools}
    keys: Mapping[str, Sequence[object]] = {
        "panel": [e.panel for e in estimates],
        "protocol": [f"{e.protocol} ({e.alignment})" if e.alignment else e.protocol for e in estimates],
        "cohort": [_place(e, pooled) for e in estimates],
        "classifier": [e.classifier for e in estimates],
        "corrected": ["yes" if e.is_corrected else "no" for e in estimates],
    }
    columns = {name: cells for name, cells in keys.items() if name == "protocol" or len(set(cells)) > 1}
    for name in _metrics(estimates, is_full=is_full, are_rivals="classifier" in columns):
        columns[name] = [_cell(name, e.metrics.get(name)) for e in estimates]
    columns[""] = [", ".join(marks_of(e)) for e in estimates]
    return Table.of_columns(columns)


def _cell(name: str, metric: StoredMetric | None) -> str | None:
    """An error has the unit of the outcome, so a small one keeps three digits."""
    if metric is None:
        return None
    return f"{metric:.3g}" if name == Metric.MAE and metric.value < 1 else str(metric)


def _place(estimate: StoredEstimate, pooled: set[str]) -> str:
    if estimate.protocol == Protocol.NEXT_COHORT:
        return "a new one"
    if estimate.cohort in pooled:
        return estimate.stratum or "pooled"
    return f"{estimate.cohort} ({estimate.stratum})" if estimate.stratum else estimate.cohort


def _metrics(estimates: Estimates, *, is_full: bool, are_rivals: bool) -> Sequence[str]:
    """Sensitivity and specificity give either accuracy, so that has a column only where it ranks or stands alone."""
    if not any("accuracy" in each.metrics for each in estimates):
        return _OF_OTHER_OUTCOMES
    if is_full:
        return _OF_TWO_CLASSES
    stands_alone = any(e.protocol == Protocol.SEARCH and "accuracy" in e.metrics for e in estimates)
    if are_rivals or stands_alone:
        return "auc", "accuracy", "sensitivity", "specificity"
    return "auc", "sensitivity", "specificity"
