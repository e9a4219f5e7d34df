"""How strongly a two-way split of samples follows an attribute."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from panelhouse.analysis.arrays import Bools, Floats, Ints, Texts, column_blocks
from panelhouse.analysis.audit.attributes import Attribute
from panelhouse.analysis.significance import fisher_p_value
from panelhouse.analysis.vocabulary import Measure

_SHUFFLES = 9999
# Ties that rounding would break.
_AS_LARGE = 1e-13


@dataclass(frozen=True)
class Association:
    """`effect` is an AUC of 0.5 or more for numbers, and Cramér's V for categories."""

    measure: Measure
    effect: float
    p_value: float

    @property
    def strength(self) -> float:
        """0 for no association and 1 for a complete one, whatever the measure."""
        return 2 * self.effect - 1 if self.measure is Measure.AUC else self.effect


def associations(attributes: Sequence[Attribute], split: Bools, rows: Bools) -> list[tuple[Attribute, Association]]:
    """Test `split` against each attribute among `rows`. There is no test where either does not vary."""
    tested = [(attribute, _associate(attribute, split, rows)) for attribute in attributes]
    return [(attribute, association) for attribute, association in tested if association is not None]


def _associate(attribute: Attribute, split: Bools, rows: Bools) -> Association | None:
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
    _, codes, ties = np.unique(numbers, return_inverse=True, return_counts=True)
    ranks = np.cumsum(ties) - (ties - 1) / 2
    n, n_inside = len(split), int(split.sum())
    pairs = n_inside * (n - n_inside)
    excess = abs(ranks[codes[split]].sum() - n_inside * (n + 1) / 2)
    variance = pairs / 12 * (n + 1 - (ties.astype(float) ** 3 - ties).sum() / (n * (n - 1)))
    p_value = min(1.0, 2 * ndtr((0.5 - excess) / np.sqrt(variance)))
    return Association(Measure.AUC, float(0.5 + excess / pairs), float(p_value))


def _with_categories(levels: Texts, split: Bools) -> Association:
    """Fisher's test for two categories, else chi-squared against shuffles, as small cells rule out its table."""
    _, codes, totals = np.unique(levels, return_inverse=True, return_counts=True)
    inside = np.bincount(codes[split], minlength=len(totals))
    n, n_inside, share = len(split), int(split.sum()), split.mean()

    def chi_squared(counts: Ints) -> Floats:
        return ((counts - share * totals) ** 2 / totals).sum(axis=-1) / (share * (1 - share))

    observed = float(chi_squared(inside))
    if len(totals) == 2:
        p_value = fisher_p_value(inside[0], totals[0], totals[1], n_inside)
        return Association(Measure.CRAMERS_V, float(np.sqrt(observed / n)), p_value)
    if len(totals) == n:
        return Association(Measure.CRAMERS_V, 0.0, 1.0)
    generator, n_as_large = np.random.default_rng(0), 0
    for some in column_blocks(len(totals), _SHUFFLES):
        shuffled = generator.multivariate_hypergeometric(totals, n_inside, size=len(range(_SHUFFLES)[some]))
        n_as_large += int((chi_squared(shuffled) >= observed * (1 - _AS_LARGE)).sum())
    # Many small categories explain a share of any split by chance, which is taken off.
    chance = (len(totals) - 1) / (n - 1)
    effect = np.sqrt(max(0, observed / n - chance) / (1 - chance))
    return Association(Measure.CRAMERS_V, float(effect), (n_as_large + 1) / (_SHUFFLES + 1))
