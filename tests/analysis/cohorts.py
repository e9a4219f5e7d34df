"""Synthetic cohorts for the tests of the pipeline and its estimates."""

import numpy as np

from panelhouse.analysis.cohort import Cohort


def synthetic(
    n=40, features=12, *, markers=2, effect=2.0, share=0.5, seed=0, covariates=False, name="synthetic"
):
    """Standard normal features, of which the first `markers` are `effect` higher in cases."""
    rng = np.random.default_rng(seed)
    is_case = rng.permutation(np.arange(n) < round(share * n))
    values = rng.normal(size=(n, features))
    values[is_case, :markers] += effect
    known = {"age": rng.uniform(50, 90, n), "sex": rng.choice(["female", "male"], n)} if covariates else {}
    if covariates:
        values += 0.05 * (known["age"][:, None] - 70)
    samples, ids = (np.array([f"{kind}{i:05}" for i in range(k)]) for kind, k in (("s", n), ("f", features)))
    return Cohort(name, samples, ids, values, is_case, known)
