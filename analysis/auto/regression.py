"""The regression of each marker on the outcome, given the covariates and sites, as rows to multiply values by."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Predictors:
    """What is known of the training samples apart from their markers.

    `response` is the outcome as a number. The samples of one of `units` count as one together. `units` and `sites`
    are numbered from 0, and `covariates` is samples by terms.
    """

    response: Floats
    units: Ints
    sites: Ints
    covariates: Floats

    @property
    def weights(self) -> Floats:
        return 1 / np.bincount(self.units)[self.units]

    @property
    def nuisance(self) -> Floats:
        """The standardised covariates, and a term for each site but the first."""
        in_site = self.sites[:, None] == np.arange(1, self.sites.max() + 1)
        return np.column_stack([_standardised(self.covariates, self.weights).T, in_site])


@dataclass(frozen=True)
class Regression:
    """Weighted least squares. A held-out sample has weight 0.

    Given the covariates and sites, the sum of products of two columns a and b is
    `sum(weights * a * b) - (nuisance @ a) . (nuisance @ b)`. `contrast @ a` is the slope of a on the response, and
    its variance is the residual variance over `precision`. `residual` is the part of the response that is left.
    Each row of `site_levels` gives a site's level at one response, and of `site_contrasts` its own slope.
    """

    weights: Floats
    nuisance: Floats
    residual: Floats
    contrast: Floats
    precision: float
    freedom: float
    site_levels: Floats
    site_contrasts: Floats

    @classmethod
    def of(cls, predictors: Predictors, is_train: Bools | bool = True) -> Self:
        weights = is_train / np.bincount(predictors.units)[predictors.units]
        is_in_site = predictors.sites == np.unique(predictors.sites[weights > 0])[:, None]
        site_terms = is_in_site if len(is_in_site) > 1 else is_in_site[:0]
        terms = np.vstack([np.ones(len(weights)), _standardised(predictors.covariates, weights), site_terms])
        # A ridge of one sample's worth keeps some evidence where a site or covariate gives the outcome away.
        ridge = np.diag(np.arange(len(terms)) > 0).astype(float)
        basis = np.linalg.solve(np.linalg.cholesky((terms * weights) @ terms.T + ridge), terms)
        nuisance = basis * weights
        residual = predictors.response - (nuisance @ predictors.response) @ basis
        precision = max(float(weights @ (residual * predictors.response)), 1e-12)
        contrast = weights * residual / precision

        site_means = is_in_site * weights / (is_in_site @ weights)[:, None]
        site_responses = site_means @ predictors.response
        within = site_means * (predictors.response - site_responses[:, None])
        spreads = within @ predictors.response
        site_levels = site_means - np.outer(site_responses - site_responses.mean(), contrast)
        site_contrasts = within[spreads > 1e-12] / spreads[spreads > 1e-12, None]
        freedom = max(weights.sum() - predictors.covariates.shape[1] - len(is_in_site) - 1, 1.0)
        return cls(weights, nuisance, residual, contrast, precision, freedom, site_levels, site_contrasts)

    @property
    def size(self) -> float:
        """The number of independent samples."""
        return float(self.weights.sum())

    @property
    def rows(self) -> Floats:
        """All that multiplies the values, in the order in which `Effects.of` takes the products."""
        return np.vstack([self.contrast, self.nuisance, self.site_levels, self.site_contrasts])

    def covariances(self, values: Floats, others: Floats) -> Floats:
        """Of the residuals of each column of `values` with those of each of `others`."""
        products = (values.T * self.weights) @ others - (self.nuisance @ values).T @ (self.nuisance @ others)
        explained = self.precision * np.outer(self.contrast @ values, self.contrast @ others)
        return (products - explained) / self.freedom


def _standardised(covariates: Floats, weights: Floats) -> Floats:
    """Terms by samples."""
    centred = covariates - weights @ covariates / weights.sum()
    spread = np.sqrt(weights @ centred**2 / weights.sum())
    return (centred / np.where(spread > 1e-12, spread, np.inf)).T
