"""The regression of each marker on the outcome, given the covariates and sites, as rows to multiply values by."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Predictors:
    """What is known of the training samples apart from their markers.

    `responses` has the outcome as one or more rows of numbers. The samples of one of `units` count as one together.
    `units` and `sites` are numbered from 0, and `covariates` is samples by terms.
    """

    responses: Floats
    units: Ints
    sites: Ints
    covariates: Floats

    @cached_property
    def weights(self) -> Floats:
        return 1 / np.bincount(self.units)[self.units]

    @cached_property
    def is_in_site(self) -> Bools:
        """Sites by samples."""
        return np.asarray(self.sites == np.arange(self.sites.max() + 1)[:, None])

    @property
    def nuisance(self) -> Floats:
        """The standardised covariates, and a term for each site but the first."""
        return np.vstack([_standardised(self.covariates, self.weights), self.is_in_site[1:]]).T


@dataclass(frozen=True)
class Regression:
    """Weighted least squares on each response in turn. A held-out sample has weight 0.

    Given the covariates and sites, the sum of products of two columns a and b is
    `sum(weights * a * b) - (nuisance @ a) . (nuisance @ b)`. `contrasts @ a` are the slopes of a on the responses, and
    their variance is the residual variance over `precisions`. `residuals` are what is left of the responses.
    `site_means` is sites by samples, and empty for a single site. `size` is the number of independent samples.
    """

    responses: Floats
    weights: Floats
    size: float
    nuisance: Floats
    residuals: Floats
    contrasts: Floats
    precisions: Floats
    freedom: float
    site_means: Floats

    @classmethod
    def of(cls, predictors: Predictors, is_train: Bools | bool = True) -> Self:
        responses, weights = predictors.responses, is_train * predictors.weights
        size, in_sites = float(weights.sum()), predictors.is_in_site[:0]
        if len(predictors.is_in_site) > 1:
            is_present = predictors.is_in_site @ weights > 0
            in_sites = predictors.is_in_site[is_present] if is_present.sum() > 1 else in_sites
        basis = _orthonormal(predictors.covariates, in_sites, weights, size)
        nuisance = basis * weights
        residuals = responses - responses @ nuisance.T @ basis
        precisions = np.maximum((residuals * responses) @ weights, 1e-12)
        contrasts = residuals * weights / precisions[:, None]
        site_means = in_sites * weights / (in_sites @ weights)[:, None]
        freedom = max(size - predictors.covariates.shape[1] - max(len(in_sites), 1) - 1, 1.0)
        return cls(responses, weights, size, nuisance, residuals, contrasts, precisions, freedom, site_means)

    @property
    def site_responses(self) -> Floats:
        """Responses by sites: how far each site's mean lies above that of the average site."""
        means = self.responses @ self.site_means.T
        return means - means.mean(axis=1, keepdims=True)

    @cached_property
    def site_contrasts(self) -> list[Floats]:
        """For each response, the rows that give the slope within each site where it varies."""
        contrasts = []
        for response in self.responses if len(self.site_means) else ():
            within = self.site_means * (response - (self.site_means @ response)[:, None])
            spreads = within @ response
            contrasts.append(within[spreads > 1e-12] / spreads[spreads > 1e-12, None])
        return contrasts

    @cached_property
    def rows(self) -> Floats:
        """All that multiplies the values, in the order in which `MarkerEffects.of` takes the products."""
        rows = np.concatenate([self.contrasts, self.nuisance, self.site_means, *self.site_contrasts])
        return np.ascontiguousarray(rows)


def _orthonormal(covariates: Floats, in_sites: Bools, weights: Floats, size: float) -> Floats:
    """A basis of the constant, the covariates and the sites.

    A ridge of one sample's worth keeps some evidence where a site or covariate gives the outcome away.
    """
    if not (covariates.shape[1] or len(in_sites)):
        return np.full((1, len(weights)), size**-0.5)
    terms = np.concatenate([np.ones((1, len(weights))), _standardised(covariates, weights), in_sites])
    products = (terms * weights) @ terms.T + np.eye(len(terms))
    products[0, 0] = size
    return np.linalg.inv(np.linalg.cholesky(products)) @ terms


def _standardised(covariates: Floats, weights: Floats) -> Floats:
    """Terms by samples."""
    shares = weights / weights.sum()
    centred = covariates - shares @ covariates
    spread = np.sqrt(shares @ centred**2)
    return (centred / np.where(spread > 1e-12, spread, np.inf)).T
