"""Synthetic cohorts with known markers."""

import numpy as np


def planted(effects, *, n=80, p=300, seed=0, case_share=0.5):
    """Standard normal features, the first of which are shifted in cases by `effects`."""
    random = np.random.default_rng(seed)
    is_case = random.permutation(n) < case_share * n
    values = random.standard_normal((n, p))
    values[:, : len(effects)] += np.outer(is_case, effects)
    return values, is_case


def banded(*, n=80, p=300, seed=0, above=0.5):
    """Column 0 has controls in the middle, and this share of the cases above them."""
    values, is_case = planted([], n=n, p=p, seed=seed)
    values[:, 0] += is_case * np.where(np.random.default_rng([seed, 1]).random(n) < above, 3.5, -3.5)
    return values, is_case
