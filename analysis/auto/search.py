"""The forward search of method `auto`, and its rule for the size of the panel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.auto.design import Design
from panelhouse.analysis.auto.discriminant import NOISE, Discriminant, shrink, within_variance
from panelhouse.analysis.auto.evidence import preference, retained_share
from panelhouse.analysis.auto.terms import Shapes, Terms, learn_terms

SHORTLIST = 200
COPY_CORRELATION = 0.98
ENOUGH_SEPARATION = 0.99


@dataclass(frozen=True)
class Path:
    """The markers in their order of entry, with their terms and the factors on their effects.

    `retained` is the share of each effect on the path that is expected to be real. `evidence` is the believed
    correlation with the label of every candidate.
    """

    markers: Ints
    terms: Terms
    discriminant: Discriminant
    trust: Floats
    retained: Floats
    evidence: Floats

    def weights(self, size: int) -> Floats:
        """The weights of the panel of the first `size` markers."""
        return self.discriminant.weights((self.trust * self.terms.correlation)[:size])

    def separations(self) -> Floats:
        """The separation expected in new samples, for each size."""
        effects = self.retained * self.terms.correlation
        sizes = range(1, len(self.markers) + 1)
        return np.array([self.discriminant.separation(self.weights(size), effects[:size]) for size in sizes])


def expected_auc(separations: Floats) -> Floats:
    """The AUC of two normal classes that are this many standard deviations apart."""
    return ndtr(separations / np.sqrt(2))


def smallest_good_size(separations: Floats, at_least: int) -> int:
    """The first size with nearly the best separation.

    Unlike the AUC, separation still grows once the training samples are all told apart. That keeps the spare
    markers on which a panel depends when one of them fails in the next cohort.
    """
    sizes = np.arange(1, len(separations) + 1)
    is_allowed = sizes >= at_least
    best = separations[is_allowed].max()
    is_good = separations >= min(best, ENOUGH_SEPARATION * best)
    return int(sizes[is_good & is_allowed][0])


def search(shapes: Shapes, standing: Floats, design: Design, max_size: int, forced: Sequence[int]) -> Path:
    """Weigh the evidence for every marker, then add markers one at a time, starting with `forced`."""
    terms = learn_terms(shapes, design)
    varies = (terms.slope != 0) | (terms.bend != 0)
    retained, favour = np.ones((2, len(varies)))
    if varies.any():
        z_scores = design.z_scores(terms.correlation[varies])
        retained[varies] = retained_share(z_scores)
        favour[varies] = preference(z_scores, standing[:, varies], design.size)

    strength = np.where(varies, np.abs(terms.correlation) * favour, -1.0)
    length = min(max(SHORTLIST, max_size), len(strength))
    is_listed = (strength >= np.partition(strength, -length)[-length]) & (varies | ~varies.any())
    is_listed[list(forced)] = True
    listed = np.flatnonzero(is_listed)
    shortlist = terms.take(listed)
    values = shortlist.values()
    favour[listed] *= design.site_agreement(values, within_variance(shortlist.correlation))

    opening = np.searchsorted(listed, forced).tolist()
    markers = listed[_forward(values, shortlist.correlation, favour[listed], design, max_size, opening)]
    panel, trust = terms.take(markers), retained * favour
    evidence = trust * terms.correlation
    return Path(markers, panel, Discriminant.of(panel, design), trust[markers], retained[markers], evidence)


def _forward(
    values: Floats, correlation: Floats, favour: Floats, design: Design, max_size: int, opening: list[int]
) -> list[int]:
    """Add the term that most raises the Mahalanobis distance between the classes.

    The chosen rows of the covariance's Cholesky factor are kept. Sweeping each out of all candidates leaves
    their effects and variances given the panel, and a candidate's gain is that effect squared over that variance.
    """
    within = within_variance(correlation)
    effects, variances = favour * correlation, within + NOISE
    chosen: list[int] = []
    factor: list[Floats] = []
    is_open = np.ones(len(values), dtype=bool)
    for step in range(max_size):
        if step < len(opening):
            best = opening[step]
        elif is_open.any():
            best = _best(np.where(is_open, effects**2 / variances, -1.0), values)
        else:
            break
        chosen.append(best)
        total = design.covariances(values[[best]], values)
        # A copy would seem to average out the assumed noise, which in truth it shares.
        is_open &= np.abs(total[0]) < COPY_CORRELATION
        is_open[best] = False
        observed = total - correlation[best] * correlation
        row = shrink(observed, within[[best]], within, design.size)[0]
        row = (row - sum(earlier * earlier[best] for earlier in factor)) / np.sqrt(variances[best])
        effects = effects - row * effects[best] / np.sqrt(variances[best])
        variances = np.maximum(variances - row**2, NOISE)
        factor.append(row)
    return chosen


def _best(gains: Floats, values: Floats) -> int:
    """Ties are settled by the terms' values, so that column order does not matter."""
    tied = np.flatnonzero(gains >= gains.max() * (1 - 1e-9))
    return int(tied[np.lexsort(values[tied].T)[0]] if len(tied) > 1 else tied[0])
