"""How samples count: each subject once in each class, and compared mainly within their own site.

Products use `einsum`, whose sums do not depend on a marker's position or on the number of threads.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import chdtri

from panelhouse.analysis.arrays import Bools, Floats, Ints

DISAGREEMENT_LEVEL = 0.01


def dot(rows: Floats, other_rows: Floats) -> Floats:
    """The product of each of `rows` with each of `other_rows`."""
    return np.einsum("as,bs->ab", rows, other_rows)


@dataclass(frozen=True)
class Design:
    """The inner product of generalised least squares with a random intercept for each site.

    The covariance of two rows a and b is, but for a factor, `sum(weights * a * b) - (means @ a) . (means @ b)`.
    A held-out sample has weight 0. `contrast @ a` is the covariance with the standardised label. Each row of
    `site_contrasts` takes cases minus controls in one site, with a precision of `site_precisions`.
    """

    is_case: Bools
    weights: Floats
    means: Floats
    contrast: Floats
    site_contrasts: Floats
    site_precisions: Floats

    @classmethod
    def of(cls, is_case: Bools, subjects: Ints, sites: Ints, is_train: Bools | bool = True) -> Self:
        """`subjects` and `sites` are numbered from 0."""
        unit = 2 * subjects + is_case
        weights = is_train / np.bincount(unit)[unit]
        by_site = weights * (sites == np.arange(sites.max() + 1)[:, None])
        # Sites are taken to differ as much as samples do. That removes nearly all of a large site's mean,
        # yet keeps some evidence where sites hold one class only.
        site_means = by_site / np.sqrt(1 + by_site.sum(axis=1, keepdims=True))
        site_means = site_means if len(by_site) > 1 else site_means[:0]
        overall = weights - np.einsum("a,as->s", site_means.sum(axis=1), site_means)
        means = np.vstack([site_means, overall / np.sqrt(overall.sum())])
        contrast = weights * is_case - np.einsum("a,as->s", means[:, is_case].sum(axis=1), means)

        cases, controls = by_site[:, is_case].sum(axis=1), by_site[:, ~is_case].sum(axis=1)
        mixed = (cases > 0) & (controls > 0)
        cases, controls = cases[mixed], controls[mixed]
        site_contrasts = by_site[mixed] / np.where(is_case, cases[:, None], -controls[:, None])
        precisions = cases * controls / (cases + controls)
        return cls(is_case, weights, means, contrast / np.sqrt(contrast[is_case].sum()), site_contrasts, precisions)

    @property
    def size(self) -> float:
        """The number of independent samples."""
        return float(self.weights.sum())

    @property
    def case_share(self) -> float:
        """The share of them that are cases."""
        return float(self.weights[self.is_case].sum()) / self.size

    def z_scores(self, correlations: Floats) -> Floats:
        """Fisher's transform of correlations, which is standard normal where there is none."""
        freedom = max(self.size - len(self.means) - 2, 1.0)
        return np.arctanh(np.clip(correlations, -1 + 1e-9, 1 - 1e-9)) * np.sqrt(freedom)

    def with_label(self, rows: Floats) -> Floats:
        """Each row's covariance with the standardised label."""
        return np.einsum("ms,s->m", rows, self.contrast)

    def covariances(self, rows: Floats, other_rows: Floats) -> Floats:
        """The covariance of each of `rows` with each of `other_rows`."""
        products = dot(rows * self.weights, other_rows)
        return products - dot(dot(rows, self.means), dot(other_rows, self.means))

    def site_agreement(self, rows: Floats, residual_squares: Floats) -> Floats:
        """For each row, its squared effect over that plus the error that differing sites put into it.

        The variance between sites is DerSimonian and Laird's (1986), but counts only the scatter beyond what
        chance allows: with a few sites, the plain estimate marks down good markers at random.
        """
        precisions = self.site_precisions
        if len(precisions) < 2:
            return np.ones(len(rows))
        effects, total = dot(rows, self.site_contrasts), precisions.sum()
        common = (effects * precisions).sum(axis=1) / total
        scatter = ((effects - common[:, None]) ** 2 * precisions).sum(axis=1)
        by_chance = chdtri(len(precisions) - 1, DISAGREEMENT_LEVEL) * residual_squares / self.size
        between = np.maximum(scatter - by_chance, 0) / (total - (precisions**2).sum() / total)
        error = between / len(precisions)
        return 1 - error / np.maximum(common**2 + error, np.finfo(float).tiny)
