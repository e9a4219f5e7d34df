"""The selectors that `auto` is compared with. Each gets standardised values and returns column indices."""

import numpy as np
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.svm import l1_min_c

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
