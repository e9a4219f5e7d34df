"""The model of method `auto` for a fixed panel, as a scikit-learn classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from panelhouse.analysis.arrays import Floats, column_medians
from panelhouse.analysis.auto.estimator import LogOddsClassifier
from panelhouse.analysis.auto.panel import AutoModel
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.tasks import single_threaded


class PanelModel(LogOddsClassifier, AutoModel):
    """A shrunken linear discriminant on damped markers.

    The whole fitted state is `fill_`, `center_`, `scale_`, `coef_` (one number per marker), `intercept_` and
    `threshold_`. With a gap in marker x replaced by `fill_`:

        log odds = intercept_ + sum(coef_ * asinh((x - center_) / scale_))

    `PanelModel()` suits samples that did not choose the panel. On those that did, it is overconfident, since
    it cannot know how many markers were tried. The options carry that knowledge over from the search:
    `PanelModel(**classifier.model_.get_params())`, whose values are plain JSON, refits to the same model.

    Parameters
    ----------
    trust
        The share of each marker's effect that is believed.
    drift
        The variance of a marker's level between cohorts, in the markers' squared unit.
    held_out
        The share of the score's separation that held-out samples keep, and the factor on its spread in them.
    """

    @single_threaded()
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sites: ArrayLike | None = None,
        covariates: ArrayLike | None = None,
    ) -> Self:
        """Learn the weights, given the `covariates` and within `sites`. The samples of one of `groups` count once."""
        values, predictors = self._training_data(X, y, groups, sites, covariates)
        self._check_options(values.shape[1])
        offsets = self._fit_classes(values, predictors)
        self.site_offsets_ = self._site_offsets(sites, predictors, offsets)
        self.fill_, self.center_, self.scale_ = column_medians(values), self.formula_.centres, 1 / self.formula_.factors
        self.coef_, self.intercept_ = self.formula_.weights, self.formula_.intercept
        self.threshold_ = self.formula_.threshold
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The log odds of `classes_[1]`."""
        values = self._new_data(X)
        return self.formula_.decision_function(np.where(np.isnan(values), self.fill_, values))

    def _check_options(self, n_markers: int) -> None:
        for name, length in (("trust", n_markers), ("held_out", 2)):
            given = getattr(self, name)
            if given is not None and np.shape(given) != (length,):
                raise AnalysisError(f"{name} must hold {length} values for this panel, not {given!r}.")
        if not self.drift >= 0:
            raise AnalysisError(f"drift is a variance, and cannot be {self.drift!r}.")
