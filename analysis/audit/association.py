"""How strongly a two-way split of samples follows an attribute."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from panelhouse.analysis.audit.attributes import Attribute
from panelhouse.analysis.cohort import Bools, Floats, Ints, Texts
from panelhouse.analysis.estimates.metrics import fisher_exact

AUC = "AUC"
CRAMERS_V = "Cramér's V"

_SHUFFLES = 9999


@dataclass(frozen=True)
class Association:
    """`effect` is an AUC of 0.5 or more for numbers, and Cramér's V for categories."""

    measure: str
    effect: float
    p_value: float

    @property
    def strength(self) -> float:
        """0 for no association and 1 for a complete one, whatever the measure."""
        return 2 * self.effect - 1 if self.measure == AUC else self.effect


def associate(attribute: Attribute, split: Bools, rows: Bools) -> Association | None:
    """Test `split` against the attribute among `rows`; None if either does not vary there."""
    rows = rows & attribute.is_known
    if not 0 < split[rows].sum() < rows.sum():
        return None
    found = []
    if attribute.levels is not None and len(np.unique(attribute.levels[rows])) > 1:
        found.append(_with_categories(attribute.levels[rows], split[rows]))
    if attribute.numbers is not None and len(np.unique(attribute.numbers[rows])) > 1:
        found.append(_with_numbers(attribute.numbers[rows], split[rows]))
    if not found:
        return None
    best = min(found, key=lambda association: association.p_value)
    return Association(best.measure, best.effect, min(1.0, best.p_value * len(found)))


def _with_numbers(numbers: Floats, split: Bools) -> Association:
    """Mann and Whitney's test, in the normal approximation with corrections for ties and continuity."""
    _, codes, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - (counts - 1) / 2)[codes]
    n, pairs = len(numbers), split.sum() * (~split).sum()
    excess = abs(ranks[split].sum() - split.sum() * (n + 1) / 2)
    variance = pairs / 12 * (n + 1 - (counts**3 - counts).sum() / (n * (n - 1)))
    p_value = min(1.0, 2 * ndtr(-(excess - 0.5) / np.sqrt(variance)))
    return Association(AUC, float(0.5 + excess / pairs), float(p_value))


def _with_categories(levels: Texts, split: Bools) -> Association:
    """Fisher's test for two categories, else chi-squared against shuffles, as small cells rule out its table."""
    _, codes, totals = np.unique(levels, return_inverse=True, return_counts=True)
    inside, n, share = np.bincount(codes[split], minlength=len(totals)), len(split), split.mean()

    def chi_squared(counts: Ints) -> Floats:
        return ((counts - share * totals) ** 2 / totals).sum(axis=-1) / (share * (1 - share))

    observed = float(chi_squared(inside))
    if len(totals) == 2:
        p_value = fisher_exact(*inside.tolist(), *(totals - inside).tolist())
        return Association(CRAMERS_V, float(np.sqrt(observed / n)), p_value)
    if len(totals) == n:
        return Association(CRAMERS_V, 0.0, 1.0)
    shuffled = np.random.default_rng(0).multivariate_hypergeometric(totals, split.sum(), size=_SHUFFLES)
    p_value = (1 + (chi_squared(shuffled) >= observed - 1e-9).sum()) / (1 + _SHUFFLES)
    # Many small categories explain a share of any split by chance, which is taken off.
    chance = (len(totals) - 1) / (n - 1)
    return Association(CRAMERS_V, float(np.sqrt(max(0, observed / n - chance) / (1 - chance))), float(p_value))
