"""The scikit-learn selector for the (alpha, beta)-k-Feature Set problem."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from panelhouse.analysis.abk.solution import solve_feature_set
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.inputs import column_indices, refusing_bad_input, two_classes
from panelhouse.analysis.selectors import PanelSelector

MAX_SAMPLES = 5000


class AlphaBetaKSelector(PanelSelector):
    """The fewest discretised features that tell the classes apart (Gomez Ravetti and Moscato 2008).

    Parameters
    ----------
    alpha
        Each case differs from each control in at least this many features. By default, the largest whose least set fits
        in `max_size`.
    beta
        Any two samples of one class agree in at least this many. By default, the largest at that size.
    max_size
        The most features. With `alpha` given, it is only a limit.
    forced
        Columns that are in every set. One without a cut counts towards the size and covers no pair.
    effort
        Scales the solver's allowance of work, which gives the same result on every run. Raise it to close a gap.
    time_limit
        A backstop, in seconds.
    max_optima
        How many tied sets to keep. It does not change the panel.

    Attributes
    ----------
    panel_
        The chosen columns.
    solution_
        The `Solution`, with its proof or bounds.

    Examples
    --------
    >>> from panelhouse.analysis import AlphaBetaKSelector
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(n_samples=60, n_features=30, random_state=0)  # synthetic
    >>> AlphaBetaKSelector().fit(X, y).solution_.summary
    """

    def __init__(
        self,
        alpha: int | None = None,
        beta: int | None = None,
        max_size: int | None = None,
        forced: Sequence[int] = (),
        *,
        effort: float = 1.0,
        time_limit: float = 50.0,
        max_optima: int = 10,
    ) -> None:
        self.alpha = alpha
        self.beta = beta
        self.max_size = max_size
        self.forced = forced
        self.effort = effort
        self.time_limit = time_limit
        self.max_optima = max_optima

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Select the features.

        Data without any cut raise `NoFeatureSurvivesError`, and options that no set meets `InfeasibleRequestError`.

        Parameters
        ----------
        X
            Samples by features. A gap (NaN) takes its feature's fullest bin.
        y
            Any two labels.
        groups
            It has no effect, since no sample is held out.

        Returns
        -------
        Self
            The fitted selector.
        """
        with refusing_bad_input(type(self).__name__):
            values, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite=False)
        _, is_case = two_classes(labels)
        if len(values) > MAX_SAMPLES:
            raise AnalysisError(
                f"The feature set problem has a row for each pair of samples and takes at most {MAX_SAMPLES:,} "
                f"samples, not {len(values):,}. Use a subset or another method."
            )
        self._check_options()
        options = self.get_params() | {"forced": self._forced_columns()}
        self.solution_ = solve_feature_set(values, is_case, **options)
        self.panel_ = np.array(self.solution_.optima[0].columns, dtype=np.intp)
        return self

    def _check_options(self) -> None:
        for name, least in (("alpha", 1), ("beta", 0), ("max_size", 1), ("max_optima", 1)):
            value: Any = getattr(self, name)
            if value is None and name != "max_optima":
                continue
            if not isinstance(value, Integral) or int(value) < least:
                raise AnalysisError(f"{name} must be a whole number, {least} or more, not {value!r}.")
        for name in ("effort", "time_limit"):
            value = getattr(self, name)
            if not isinstance(value, Real) or not 0 < float(value) < np.inf:
                raise AnalysisError(f"{name} must be a positive number, not {value!r}.")

    def _forced_columns(self) -> tuple[int, ...]:
        forced = column_indices(self.forced, self.n_features_in_, name="forced")
        if self.max_size is not None and len(forced) > self.max_size:
            raise AnalysisError(f"{len(forced)} features are forced. Raise max_size from {self.max_size}.")
        return forced
