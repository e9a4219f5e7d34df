"""The selectors that `auto` is compared with. Each gets standardised values and returns column indices."""

import warnings

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression, lars_path
from sklearn.svm import l1_min_c

from panelhouse.analysis import SVMForwardSelector
from panelhouse.analysis.arrays import Bools, Floats, Ints

SIZE = 5


def f_test(values: Floats, is_case: Bools, seed: int) -> Ints:
    """The largest F statistics."""
    return np.argsort(-f_classif(values, is_case)[0])[:SIZE]


def lasso(values: Floats, is_case: Bools, seed: int) -> Ints:
    """The largest coefficients at the first point of the logistic lasso's path that has five."""
    # A large intercept_scaling keeps liblinear from penalising the intercept.
    model = LogisticRegression(l1_ratio=1, solver="liblinear", intercept_scaling=100, random_state=seed)
    for cost in l1_min_c(values, is_case, loss="log", fit_intercept=False) * 1.15 ** np.arange(1, 50):
        sizes = np.abs(model.set_params(C=cost).fit(values, is_case).coef_[0])
        if np.count_nonzero(sizes) >= SIZE:
            break
    return np.argsort(-sizes)[: min(SIZE, np.count_nonzero(sizes))]


def extra_trees(values: Floats, is_case: Bools, seed: int) -> Ints:
    """The largest importances in 500 extremely randomised trees."""
    forest = ExtraTreesClassifier(500, random_state=seed).fit(values, is_case)
    return np.argsort(-forest.feature_importances_)[:SIZE]


def stability_selection(values: Floats, is_case: Bools, seed: int) -> Ints:
    """The features most often among the lasso's first ten, over 50 complementary pairs of half samples.

    Meinshausen and Buehlmann (2010), with the pairs of Shah and Samworth (2013).
    """
    random = np.random.default_rng(seed)
    counts = np.zeros(values.shape[1])
    for _ in range(50):
        order = random.permutation(len(values))
        order = order[np.argsort(is_case[order], kind="stable")]
        for rows in (order[::2], order[1::2]):
            half, labels = values[rows] - values[rows].mean(axis=0), is_case[rows] - is_case[rows].mean()
            # LARS warns whenever it passes over a copy of a feature that it already has.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                counts[lars_path(half, labels, method="lasso", max_iter=2 * SIZE, return_path=False)[1]] += 1
    return np.lexsort((-f_classif(values, is_case)[0], -counts))[:SIZE]


def svmfs(values: Floats, is_case: Bools, seed: int) -> Ints:
    """Long et al.'s forward search. Its work grows with the cube of the samples, so it sees 500 at most."""
    rows = np.sort(np.random.default_rng(seed).permutation(len(values))[:500])
    return SVMForwardSelector(SIZE, score_features=False).fit(values[rows], is_case[rows]).panel_
