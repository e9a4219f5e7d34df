"""Values in the layout and scale that the compiled SVM takes."""

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.svm.compiled import padded_rows
from panelhouse.analysis.svm.radial import standardise


def standardised_features(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Standardised features by padded samples, their means and their scales. A gap takes the median."""
    n, count = values.shape
    features = padded_rows(count, n)
    features[:, :n] = values.T
    gapped = np.flatnonzero(np.isnan(features).any(axis=1))
    if len(gapped):
        block = features[gapped, :n]
        gaps = np.isnan(block)
        block[gaps.all(axis=1)] = 0.0
        features[gapped, :n] = np.where(gaps, np.nanmedian(block, axis=1, keepdims=True), block)
    means, scales = np.empty((2, count))
    standardise(features, n, means, scales)
    features[:, n:] = 0.0
    return features, means, scales
