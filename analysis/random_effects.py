"""DerSimonian and Laird's (1986) random-effects summary, for many markers at once."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr

from panelhouse.analysis.arrays import Floats, Ints


@dataclass(frozen=True)
class Pooled:
    """One entry for each marker. `tau2` is the variance between cohorts, and `q` is Cochran's statistic."""

    n_cohorts: Ints
    mean: Floats
    se: Floats
    tau2: Floats
    q: Floats

    @property
    def p_value(self) -> Floats:
        """Two-sided, from the normal distribution."""
        return np.asarray(2 * ndtr(-np.abs(self.mean / self.se)))

    @property
    def i2(self) -> Floats:
        """The share of the effects' scatter that sampling error does not explain (Higgins and Thompson 2002)."""
        excess = self.q - (self.n_cohorts - 1)
        return np.divide(excess, self.q, out=np.zeros(len(excess)), where=self.tau2 > 0)

    @property
    def q_p_value(self) -> Floats:
        return np.asarray(chdtrc(self.n_cohorts - 1, self.q))


def random_effects(effects: Floats, variances: Floats) -> Pooled:
    """Both are cohorts by markers, with NaN where a cohort lacks a marker. Each marker needs one cohort."""
    is_known = ~np.isnan(effects)
    effects = np.where(is_known, effects, 0.0)
    variances = np.where(is_known, variances, np.inf)
    n_cohorts = is_known.sum(axis=0)
    weights = 1 / variances
    total = weights.sum(axis=0)
    fixed = (weights * effects).sum(axis=0) / total
    q = (weights * (effects - fixed) ** 2).sum(axis=0)
    q_per_tau2 = np.where(n_cohorts > 1, total - (weights**2).sum(axis=0) / total, np.inf)
    tau2 = np.maximum(q - (n_cohorts - 1), 0.0) / q_per_tau2
    weights = 1 / (variances + tau2)
    total = weights.sum(axis=0)
    return Pooled(n_cohorts, (weights * effects).sum(axis=0) / total, total**-0.5, tau2, q)
