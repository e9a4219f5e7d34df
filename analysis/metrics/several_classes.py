"""The metrics of three or more classes, each of which is set against the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logsumexp

from panelhouse.analysis.arrays import Floats, Texts
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.metrics import two_classes
from panelhouse.analysis.metrics.results import Measures, MetricRow, Metrics, PredictionRows
from panelhouse.analysis.metrics.roc import place, subject_influence
from panelhouse.analysis.vocabulary import Metric, Protocol

_BY_CLASS = (Metric.AUC, Metric.SENSITIVITY, Metric.SPECIFICITY)


@dataclass(frozen=True)
class ClassMetrics:
    class_name: Texts
    metric: Texts
    value: Floats
    ci_low: Floats
    ci_high: Floats


@dataclass(frozen=True)
class ClassConfusion:
    """Mean counts per repeat."""

    class_name: Texts
    predicted_class: Texts
    n_samples: Floats


@dataclass(frozen=True)
class ClassRoc:
    class_name: Texts
    false_positive_rate: Floats
    true_positive_rate: Floats


def measure(predictions: PredictionRows, protocol: Protocol, classes: Sequence[str]) -> Measures:
    """The AUC and the balanced accuracy are the means of the AUCs and sensitivities of the classes that are there."""
    # One class is often easy, and near an AUC of 1 DeLong's symmetric interval lies too high.
    found = {
        name: two_classes.without_confusion(each, protocol, delong_from=np.inf)
        for name, each in against_the_rest(predictions, classes)
    }
    curves = [(name, each.roc) for name, each in found.items() if each.roc is not None]
    if not curves:
        raise AnalysisError(
            f"The predicted samples ({predictions.sample_id[0]} and others) are all of one class, so nothing can be "
            "measured. Use a cohort or stratum with several."
        )
    parts = np.array(influences(predictions, classes))
    # The classes' AUCs share their samples. At worst they err together.
    with np.errstate(invalid="ignore"):
        together = np.nan_to_num(np.linalg.norm(parts.sum(axis=0)) / np.linalg.norm(parts, axis=1).sum(), nan=1.0)
    aucs, lows, highs = np.transpose([found[name].metrics.with_interval(Metric.AUC) for name, _ in curves])
    auc = aucs.mean()
    low, high = auc + max(together, len(aucs) ** -0.5) * (np.array([lows.mean(), highs.mean()]) - auc)
    rates = np.array([each.metrics.with_interval(Metric.SENSITIVITY) for each in found.values()])
    balanced, least, most = two_classes.mean_of(rates)
    if protocol == Protocol.NESTED:  # one panel serves all classes, so what the folds' selection misses, all miss
        high, most = highs.mean(), rates[:, 2].mean()
    rows: list[MetricRow] = [
        (Metric.AUC, auc, low, high, "MOVER of the classes' intervals"),
        (Metric.BALANCED_ACCURACY, balanced, least, most, "MOVER of the classes' intervals"),
    ]
    by_class = [(name, each, *own.metrics.with_interval(each)) for name, own in found.items() for each in _BY_CLASS]
    points = [(np.full(len(r.threshold), name), r.false_positive_rate, r.true_positive_rate) for name, r in curves]
    tables = (
        ClassMetrics(*map(np.array, zip(*by_class, strict=True))),
        _confusion(predictions, classes),
        ClassRoc(*map(np.concatenate, zip(*points, strict=True))),
    )
    return Measures(Metrics.of(rows), tables=tables)


def influences(predictions: PredictionRows, classes: Sequence[str]) -> list[Floats]:
    """For each class, each subject's part in the error of its AUC."""
    return [subject_influence(each, place(each)) for _, each in against_the_rest(predictions, classes)]


def against_the_rest(predictions: PredictionRows, classes: Sequence[str]) -> Iterator[tuple[str, PredictionRows]]:
    """Ranked by the log odds of the class."""
    truth = predictions.details["class_name"]
    calls = predictions.details["predicted_group"]
    scores = predictions.score
    for column, name in enumerate(classes):
        if name in truth:
            log_odds = scores[:, column] - logsumexp(np.delete(scores, column, axis=1), axis=1)
            binary = replace(predictions, is_case=truth == name, predicted_case=calls == name)
            yield name, replace(binary, score=log_odds, probability=expit(log_odds))


def _confusion(predictions: PredictionRows, classes: Sequence[str]) -> ClassConfusion:
    truth, calls = (np.searchsorted(classes, predictions.details[key]) for key in ("class_name", "predicted_group"))
    counts = np.bincount(truth * len(classes) + calls, minlength=len(classes) ** 2) / (predictions.repeat.max() + 1)
    return ClassConfusion(np.repeat(classes, len(classes)), np.tile(classes, len(classes)), counts)
