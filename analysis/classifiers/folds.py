"""The stratified folds with which a classifier tunes itself on its training samples."""

import numpy as np

from panelhouse.analysis.arrays import Bools


def held_out_masks(is_case: Bools, n_folds: int, rng: np.random.Generator, *, n_repeats: int = 1) -> Bools:
    """Folds by samples, true where held out. Unlike scikit-learn's splitter it accepts a class of one."""
    n, n_folds = len(is_case), min(n_folds, len(is_case))
    # Samples are shuffled within their class, then dealt to the folds in turn.
    places = np.argsort(is_case + rng.random((n_repeats, 1, n))).argsort()
    return (places % n_folds == np.arange(n_folds)[:, np.newaxis]).reshape(-1, n)
