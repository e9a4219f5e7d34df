"""How strongly a two-way split of samples follows an attribute."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints, Texts
from panelhouse.analysis.audit.attributes import Attribute
from panelhouse.analysis.vocabulary import Measure

_SHUFFLES = 9999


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
    from scipy.stats import mannwhitneyu

    test = mannwhitneyu(numbers[split], numbers[~split], method="asymptotic")
    pairs = split.sum() * (~split).sum()
    excess = abs(test.statistic - pairs / 2)
    return Association(Measure.AUC, float(0.5 + excess / pairs), float(test.pvalue))


def _with_categories(levels: Texts, split: Bools) -> Association:
    """Fisher's test for two categories, else chi-squared against shuffles, as small cells rule out its table."""
    from scipy.stats import fisher_exact, monte_carlo_test

    _, codes, totals = np.unique(levels, return_inverse=True, return_counts=True)
    inside = np.bincount(codes[split], minlength=len(totals))
    n, share = len(split), split.mean()

    def chi_squared(counts: Ints, axis: int = -1) -> Floats:
        return ((counts - share * totals) ** 2 / totals).sum(axis=axis) / (share * (1 - share))

    def shuffled(size: tuple[int, int]) -> Ints:
        return np.random.default_rng(0).multivariate_hypergeometric(totals, split.sum(), size=size[0])

    explained = float(chi_squared(inside)) / n
    if len(totals) == 2:
        test = fisher_exact([inside, totals - inside])
        return Association(Measure.CRAMERS_V, float(np.sqrt(explained)), float(test.pvalue))
    if len(totals) == n:
        return Association(Measure.CRAMERS_V, 0.0, 1.0)
    test = monte_carlo_test(inside, shuffled, chi_squared, n_resamples=_SHUFFLES, alternative="greater")
    # Many small categories explain a share of any split by chance, which is taken off.
    chance = (len(totals) - 1) / (n - 1)
    effect = np.sqrt(max(0, explained - chance) / (1 - chance))
    return Association(Measure.CRAMERS_V, float(effect), float(test.pvalue))
