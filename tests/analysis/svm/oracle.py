"""Synthetic cohorts, and the SVM's answers by brute force through LIBSVM."""

import numpy as np
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.svm import _libsvm

SHAPES = ("noise", "shifted", "banded", "coarse", "duplicated", "sparse", "heavy")
NEAR_ZERO = 1e-5  # LIBSVM keeps its kernel in single precision


def synthetic(seed, n=24, features=6, shape="shifted", cases=None):
    rng = np.random.default_rng(seed)
    is_case = rng.permutation(n) < (cases or n // 2)
    values = rng.normal(size=(n, features))
    if shape != "noise":
        values[is_case, :2] += 3 * rng.choice([-1, 1], (is_case.sum(), 1)) if shape == "banded" else 1.2
    if shape == "coarse":
        values = values.round()
    elif shape == "duplicated":
        values[n // 2 :] = values[: n - n // 2].copy()
    elif shape == "sparse":
        values[2:] *= rng.random((n - 2, features)) < 0.15
    elif shape == "heavy":
        values = np.exp(2 * values)
    return values, is_case


@st.composite
def cohorts(draw, features=6):
    n = draw(st.integers(8, 35))
    seed, shape = draw(st.integers(0, 10_000)), draw(st.sampled_from(SHAPES))
    return synthetic(seed, n, features, shape, cases=draw(st.integers(3, n - 3)))


def standardised(values, training=slice(None)):
    scale = values[training].std(axis=0, ddof=1)
    return (values - values[training].mean(axis=0)) / np.where(scale > 0, scale, 1)


def radial_kernel(samples):
    return np.exp(-cdist(samples, samples, "sqeuclidean") / samples.shape[1])


def libsvm_decisions(kernel, is_case, is_train, cost=1.0):
    """What `SVC(kernel="precomputed")` gives for every sample, without its millisecond of checks."""
    _libsvm.set_verbosity_wrap(0)
    training = np.ascontiguousarray(kernel[np.ix_(is_train, is_train)])
    support, _, _, coefficients, intercept, *_ = _libsvm.fit(
        training, is_case[is_train].astype(float), kernel="precomputed", C=cost, tol=1e-9
    )
    return -(kernel[:, is_train][:, support] @ coefficients[0] + intercept[0])


def left_out_margins(values, is_case, groups=None):
    groups = np.arange(len(values)) if groups is None else groups
    kernel, decisions = radial_kernel(standardised(values)), np.empty(len(values))
    for group in np.unique(groups):
        decisions[groups == group] = libsvm_decisions(kernel, is_case, groups != group)[groups == group]
    return np.where(is_case, decisions, -decisions)


def left_out_correct(values, is_case, groups=None):
    return int((left_out_margins(values, is_case, groups) > NEAR_ZERO).sum())


def hinge_loss(values, is_case):
    decisions = libsvm_decisions(radial_kernel(standardised(values)), is_case, np.ones(len(values), bool))
    return np.maximum(1 - np.where(is_case, decisions, -decisions), 0).sum()


def subjects_of(is_case, seed):
    """Subjects of one to several samples, some of them in both classes. Each class has two or more."""
    groups = np.random.default_rng(seed).integers(0, len(is_case) // 2, len(is_case))
    for side in (is_case, ~is_case):
        groups[np.flatnonzero(side)[:2]] = 0, 1
    return groups
