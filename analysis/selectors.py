"""The scikit-learn contract that the selectors share."""

from collections.abc import Sequence

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from panelhouse.analysis.arrays import Bools, Ints


class PanelSelector(SelectorMixin, BaseEstimator):
    """`fit` takes labels and values with gaps, and leaves the chosen columns in `panel_`."""

    panel_: Sequence[int] | Ints

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self, "panel_")
        return np.isin(np.arange(self.n_features_in_), self.panel_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        return tags
