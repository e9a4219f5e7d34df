"""Synthetic cohorts with known markers."""

import numpy as np


def planted(effects, *, n=80, p=300, seed=0, case_share=0.5):
    """Standard normal features, the first of which are shifted in cases by `effects`."""
    random = np.random.default_rng(seed)
    is_case = random.permutation(n) < case_share * n
    values = random.standard_normal((n, p))
    values[:, : len(effects)] += np.outer(is_case, effects)
    return values, is_case
