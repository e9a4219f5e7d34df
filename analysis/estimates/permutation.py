"""Does the whole pipeline do better with the true labels than with labels shuffled among like subjects?"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import factorial, prod

import numpy as np

from panelhouse.analysis import progress
from panelhouse.analysis.arrays import Floats, Ints, is_numeric
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.nested import nested_statistic
from panelhouse.analysis.estimates.selection import Procedure
from panelhouse.analysis.splits import seeded
from panelhouse.analysis.tasks import run_tasks, task_slots

MIN_SHUFFLES = 100
MAX_PERMUTATIONS = 100_000
ENOUGH_EXCEEDANCES = 10
LARGEST_BLOCK = 7


@dataclass(frozen=True)
class PermutationTest:
    """`observed` and each of `null` is the nested main metric over one repeat of five folds."""

    observed: float
    null: Floats
    p_value: float


@dataclass(frozen=True)
class Blocks:
    """Units that may swap labels share a `block`. A unit is a subject, or a sample of a paired subject."""

    unit_of_sample: Ints
    block: Ints
    first_sample: Ints

    def count_shuffles(self, cohort: Cohort) -> int:
        """The number of different ways to give the units their outcomes."""
        outcomes = zip(
            *(column[self.first_sample].tolist() for column in cohort.outcome.columns().values()), strict=True
        )
        alike = Counter(zip(self.block.tolist(), outcomes, strict=True))
        return prod(map(factorial, np.bincount(self.block).tolist())) // prod(map(factorial, alike.values()))

    def shuffled(self, generator: np.random.Generator) -> Ints:
        """For each sample, the row whose outcome it takes."""
        source = np.empty_like(self.first_sample)
        order = np.lexsort([generator.random(len(source)), self.block])
        source[order] = self.first_sample[np.argsort(self.block, kind="stable")]
        return source[self.unit_of_sample]


def permutation_test(cohort: Cohort, procedure: Procedure, *, permutations: int = 200) -> PermutationTest:
    """Repeat selection and all else on shuffled labels.

    It stops once ten shuffles have done as well as the true labels, with the exact sequential p value of
    Besag and Clifford (1991).
    """
    blocks = blocks_to_shuffle(cohort, permutations)
    procedure.recipe.check(cohort)
    work = (cohort, blocks, procedure)
    observed, null = nested_statistic(cohort, procedure), np.empty(0)
    while len(null) < permutations:
        missing = ENOUGH_EXCEEDANCES - int(np.sum(null >= observed - 1e-12))
        # A round is as long as the wait for the last exceedance is likely to be, and keeps every worker busy.
        size = max(missing * len(null) // (2 * (ENOUGH_EXCEEDANCES - missing + 1)), missing, task_slots())
        numbers = range(len(null), min(len(null) + size, permutations))
        with progress.part("Permutations", len(null), permutations):
            null = np.r_[null, run_tasks(_shuffled_statistic, work, numbers, stage="Permutations")]
        exceeding = np.flatnonzero(null >= observed - 1e-12)
        if len(exceeding) >= ENOUGH_EXCEEDANCES:
            null = null[: exceeding[ENOUGH_EXCEEDANCES - 1] + 1]
            progress.report("Permutations", permutations, permutations)
            return PermutationTest(observed, null, ENOUGH_EXCEEDANCES / len(null))
    return PermutationTest(observed, null, (len(exceeding) + 1) / (permutations + 1))


def blocks_to_shuffle(cohort: Cohort, permutations: int) -> Blocks:
    """The exchangeable blocks, unless they or the number of permutations allow no test."""
    if not 19 <= permutations <= MAX_PERMUTATIONS:
        raise AnalysisError(f"The number of permutations must be from 19 to {MAX_PERMUTATIONS:,}, not {permutations}.")
    cohort.require(4, "A permutation test")
    blocks = exchangeable_blocks(cohort)
    blocked_by = cohort.possible_confounders()
    possible = blocks.count_shuffles(cohort)
    if possible < MIN_SHUFFLES:
        ways = "1 possible arrangement" if possible == 1 else f"{possible} possible arrangements"
        within = f" among subjects of like {' and '.join(blocked_by)}" if blocked_by else ""
        raise AnalysisError(
            f"The labels of {cohort.name} have only {ways}"
            f"{within}, and a permutation test needs {MIN_SHUFFLES}. "
            "It takes more cases and controls that are alike."
        )
    return blocks


def exchangeable_blocks(cohort: Cohort) -> Blocks:
    """Subjects with the same categories, batch and stratum, in small groups of similar age and the like.

    The samples of a subject who has both labels swap among themselves.
    """
    subjects = cohort.subject_codes()
    columns = cohort.possible_confounders().values()
    own_first = np.unique(subjects, return_index=True)[1][subjects]
    differs = np.any([column != column[own_first] for column in cohort.outcome.columns().values()], axis=0)
    is_paired = np.isin(subjects, subjects[differs])
    units = np.where(is_paired, len(subjects) + np.arange(len(subjects)), subjects)
    _, firsts, units = np.unique(units, return_index=True, return_inverse=True)
    numbers = np.zeros((len(firsts), 0))
    for column in filter(is_numeric, columns):
        means = np.bincount(units, column) / np.bincount(units)
        numbers = np.column_stack([numbers, means / (means.std() or 1.0)])
    rows_of_units = np.split(np.argsort(units), np.cumsum(np.bincount(units))[:-1])
    texts = [column for column in columns if not is_numeric(column)]
    alike = defaultdict(list)
    for unit, (first, rows) in enumerate(zip(firsts, rows_of_units, strict=True)):
        categories = (frozenset(column[rows].tolist()) for column in texts)
        alike[subjects[first] if is_paired[first] else -1, *categories].append(unit)
    block = np.empty(len(firsts), dtype=np.intp)
    groups = (group for members in alike.values() for group in _neighbourhoods(np.array(members), numbers))
    for number, group in enumerate(groups):
        block[group] = number
    return Blocks(units, block, firsts)


def _neighbourhoods(members: Ints, numbers: Floats) -> Iterator[Ints]:
    """Halve the group along its widest covariate until it is small. Equal values stay together."""
    if len(members) <= LARGEST_BLOCK or not np.ptp(numbers[members], axis=0).any():
        yield members
        return
    values = numbers[members, np.ptp(numbers[members], axis=0).argmax()]
    levels, counts = np.unique(values, return_counts=True)
    is_low = values <= levels[np.abs(np.cumsum(counts)[:-1] - len(values) / 2).argmin()]
    yield from _neighbourhoods(members[is_low], numbers)
    yield from _neighbourhoods(members[~is_low], numbers)


def _shuffled_statistic(work: tuple[Cohort, Blocks, Procedure], number: int) -> float:
    cohort, blocks, procedure = work
    outcome = cohort.outcome.rows(blocks.shuffled(seeded(procedure.seed, 1, number)))
    return nested_statistic(replace(cohort, outcome=outcome), procedure)
