"""Many repeats as one estimate, in the memory of a few."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from panelhouse.analysis.arrays import Ints
from panelhouse.analysis.metrics.results import Estimate, Metrics
from panelhouse.analysis.metrics.two_classes import cells_of, confusion_of
from panelhouse.analysis.splits import Splits
from panelhouse.analysis.vocabulary import Protocol

Keep = Callable[[Estimate], object]
"""Puts an estimate's predictions somewhere outside memory, and returns what finds them again."""

CELLS_PER_BATCH = 1_000_000
"""Repeats times samples."""
_LEAST_RANDOM_SPLITS = 50
"""In so many, every sample is tested."""


def batches_of(splits: Splits, n_samples: int) -> list[range]:
    """Each has whole repeats, and about as many as the others: a short last one would have poor limits and curves."""
    least = _LEAST_RANDOM_SPLITS if splits.protocol == Protocol.HOLDOUT else 2
    n_folds = splits.fold.max() + 1
    n_repeats = len(splits) // n_folds
    size = max(CELLS_PER_BATCH // n_samples, least)
    n_batches = max(min(math.ceil(n_repeats / size), n_repeats // least), 1)
    ends = np.arange(n_batches + 1) * n_repeats // n_batches * n_folds
    return [range(start, end) for start, end in pairwise(ends.tolist())]


def joined_batches(estimates: Iterator[Estimate], sizes: Sequence[int], keep: Keep) -> Estimate:
    """Metrics, their limits, the confusion matrix and the ROC curve are means over the batches, by their `sizes`.

    The other curves are those of the first batch.
    """
    first = next(estimates)
    if len(sizes) == 1:
        return first
    parts, kept = [first], []
    for estimate in estimates:
        kept.append(keep(estimate))
        parts.append(replace(estimate, predictions=None, tables=()))
        del estimate
    confusion, roc = first.confusion, first.roc
    if confusion:
        counts = [cells_of(each.confusion) for each in parts if each.confusion]
        confusion = confusion_of(np.average(counts, axis=0, weights=sizes))
    if roc:
        heights = [(each.roc or roc).true_positive_rate for each in parts]
        roc = replace(roc, true_positive_rate=np.average(heights, axis=0, weights=sizes))
    metrics = _mean_metrics([each.metrics for each in parts], np.array(sizes))
    return replace(first, metrics=metrics, confusion=confusion, roc=roc, kept_predictions=tuple(kept))


def _mean_metrics(parts: Sequence[Metrics], sizes: Ints) -> Metrics:
    """A metric that some batches lack, such as PPV, is the mean of the others."""
    methods = {name: method for part in parts for name, method in zip(part.name, part.interval, strict=True)}
    rows = []
    for name, method in methods.items():
        found = np.array([part.with_interval(name) for part in parts])
        is_known = ~np.isnan(found[:, 0])
        value, low, high = np.average(found[is_known], axis=0, weights=sizes[is_known]) if is_known.any() else found[0]
        rows.append((name, value, low, high, method))
    return Metrics.of(rows)
