"""How much of a resampled estimate's error comes from the training samples, not from the tested ones."""

import numpy as np

from panelhouse.analysis.metrics.results import PredictionRows
from panelhouse.analysis.metrics.roc import place


def instability(predictions: PredictionRows) -> float:
    """The variance that training adds to a sample's rank, as a share of that of ranks within a class; at most 1.

    A sample is predicted once in each repeat, by a model that lacks another share h of the cohort. As in the
    delete-d jackknife (Shao and Wu 1989), the variance among those predictions is h times what new training
    samples would give. Without repeats on different splits nothing is known, and the answer is 1.
    """
    sample, n_repeats = predictions.sample, predictions.repeat.max() + 1
    folds = np.full((n_repeats, sample.max() + 1), -1)
    folds[predictions.repeat, sample] = predictions.fold
    times = np.bincount(sample)
    freedom = len(sample) - np.count_nonzero(times)
    if not freedom or (folds == folds[0]).all():
        return 1.0
    # Ranks among all the scores of a repeat, since a small fold's are coarse.
    placements = place(predictions, pool_folds=True)
    deviations = placements.value - placements.auc
    total = np.mean(deviations**2)
    if not total > 1e-12:
        return 1.0
    means = np.bincount(sample, deviations) / np.maximum(times, 1)
    within = np.sum((deviations - means[sample]) ** 2) / freedom
    n_models = n_repeats * (predictions.fold.max() + 1)
    held_out = len(sample) / n_models / np.count_nonzero(times)
    return float(min(within / held_out / total, 1.0))
