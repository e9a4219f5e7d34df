"""The stratified folds with which a classifier tunes itself on its training samples."""

import numpy as np

from panelhouse.analysis.cohort import Bools


def held_out_masks(is_case: Bools, n_folds: int, rng: np.random.Generator) -> Bools:
    """Folds by samples, true where held out. Unlike scikit-learn's splitter it accepts a class of one."""
    n_folds = min(n_folds, len(is_case))
    fold = np.empty(len(is_case), dtype=np.intp)
    fold[np.argsort(is_case + rng.random(len(is_case)))] = np.arange(len(is_case)) % n_folds
    return fold == np.arange(n_folds)[:, np.newaxis]
