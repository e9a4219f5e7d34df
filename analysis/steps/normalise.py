"""Taking out each sample's loading or depth, as its median distance from a frozen reference profile."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Columns, Floats, Ints, median_in_place
from panelhouse.analysis.blocks import means_in_splits, split_batches
from panelhouse.analysis.cohort import Cohort, Samples
from panelhouse.analysis.notes import Note
from panelhouse.analysis.parameters import PerFeature
from panelhouse.analysis.steps.base import Recipe, SplitStep, Step
from panelhouse.analysis.steps.scale import zero_counts
from panelhouse.analysis.steps.tilt import FREE_TILT, are_steady, slopes_on, tilts
from panelhouse.analysis.vocabulary import Normalisation, Scale

ENOUGH_SHARED = 30
WELL_DETECTED_READS = 10


@dataclass(frozen=True)
class NotNormalised(Note):
    """These many samples share too few features with the reference, and are taken to be loaded like the average."""

    n_samples: int


@dataclass(frozen=True)
class Normalise(Step):
    """Subtracts the median of a sample's differences from `reference`, over the features that both have.

    `is_used` is 1 for the features that count. For size factors (Anders and Huber 2010) those are the well-detected
    genes, and `prior` is half a read at the average training depth, per million. It takes the place of the sample's
    own half read, which would let genes without reads tell the depth. If it `is_tilted`, a sample first loses its
    tilt (see `tilt.py`) times the reference.
    """

    name = "normalise"
    needs_whole_assay = True

    reference: PerFeature
    is_used: PerFeature
    prior: float = 0.0
    is_tilted: bool = False

    @classmethod
    def applies(cls, train: Cohort, recipe: Recipe) -> bool:
        return recipe.normalise in (Normalisation.MEDIAN, Normalisation.SIZE_FACTORS)

    @classmethod
    def fit(cls, train: Cohort, recipe: Recipe) -> Self:
        everyone = np.ones((1, len(train)), dtype=bool)
        references, [prior] = _references(train, everyone, recipe)
        [reference], [is_tilted] = references, _tilted(train, everyone, references, recipe)[0]
        return cls._of(reference, prior, is_tilted)

    @classmethod
    def _of(cls, reference: Floats, prior: float, is_tilted: bool) -> Self:
        is_used = np.isfinite(reference)
        return cls(np.where(is_used, reference, 0.0), is_used.astype(np.float64), float(prior), bool(is_tilted))

    def apply(self, samples: Samples) -> Floats:
        return self.apply_to(samples, np.arange(len(samples.feature_ids)))

    def apply_to(self, samples: Samples, columns: Columns) -> Floats:
        reference, columns = np.where(self.is_used > 0, self.reference, np.nan), np.asarray(columns, dtype=np.intp)
        tilt = tilts(slopes_on(reference[None], samples.values).slopes[0]) if self.is_tilted else np.zeros(len(samples))
        shift = self._shift(samples, columns, *_offsets(samples.values, reference, tilt, self.n_needed))
        block = samples.values[:, columns].astype(np.float64, copy=False)
        return shift(block, np.arange(len(samples)), np.arange(len(columns)))

    @property
    def n_needed(self) -> int:
        """How many of the used features a sample must have."""
        return enough_shared(int((self.is_used > 0).sum()))

    def is_normalised(self, samples: Samples) -> Bools:
        return np.asarray((np.isfinite(samples.values) & (self.is_used > 0)).sum(axis=1) >= self.n_needed)

    def notes(self, samples: Samples) -> tuple[Note, ...]:
        n_samples = int((~self.is_normalised(samples)).sum())
        return (NotNormalised(n_samples),) if n_samples else ()

    @classmethod
    def sentence(cls, train: Cohort, recipe: Recipe) -> str:
        if _takes_size_factors(train, recipe):
            return (
                "Each library was divided by its size factor: the median ratio of its counts to the training samples' "
                f"geometric means, over the genes with at least {WELL_DETECTED_READS} reads on that average "
                "(Anders and Huber 2010)."
            )
        shifted = "Each sample was shifted by the median of its differences from the training samples' mean profile."
        if not cls.fit(train, recipe).is_tilted:
            return shifted
        return f"{shifted} Where its slope on that profile differed from 1 by over {FREE_TILT}, the excess was removed."

    @classmethod
    def fit_splits(cls, cohort: Cohort, columns: Ints, is_train: Bools, recipe: Recipe) -> list[SplitStep]:
        from panelhouse.analysis.steps.split_medians import median_differences  # numba, which `predict` can do without

        fitted = []
        for batch in split_batches(len(is_train), len(cohort.feature_ids)):
            references, priors = _references(cohort, is_train[batch], recipe)
            are_tilted, by_split = _tilted(cohort, is_train[batch], references, recipe)
            steps = list(map(cls._of, references, priors, are_tilted))
            medians = median_differences(cohort.values, references, np.array([step.n_needed for step in steps]))
            for step, reference, offsets, tilt in zip(steps, references, medians, by_split, strict=True):
                for row in np.flatnonzero(tilt):
                    one = slice(row, row + 1)
                    offsets[one], tilt[one] = _offsets(cohort.values[one], reference, tilt[one], step.n_needed)
                fitted.append(SplitStep(step, step._shift(cohort, columns, offsets, tilt)))
        return fitted

    def _shift(self, samples: Samples, columns: Ints, offsets: Floats, tilt: Floats) -> "_Shift":
        half_reads = None
        if self.prior and samples.scale == Scale.COUNTS and samples.library_sizes is not None:
            half_reads = np.exp2(zero_counts(samples.library_sizes))
        return _Shift(offsets, tilt, self.reference[columns] if tilt.any() else None, half_reads, self.prior)


@dataclass(frozen=True)
class _Shift:
    """The step for known samples. `reference` is None where none is tilted, and `half_reads` but for size factors."""

    offsets: Floats
    tilts: Floats
    reference: Floats | None
    half_reads: Floats | None
    prior: float

    def __call__(self, block: Floats, rows: Ints, places: Ints) -> Floats:
        offsets = self.offsets[rows, None]
        if self.reference is not None:
            block -= np.outer(self.reference[places], self.tilts[rows]).T
        if self.half_reads is None:
            block -= offsets
            return block
        half_reads = self.half_reads[rows, None]
        per_million = np.exp2(block, out=block)
        per_million -= half_reads
        per_million *= per_million >= 1e-9 * half_reads  # less is what rounding leaves of no reads
        per_million *= np.exp2(-offsets)
        per_million += self.prior
        return np.log2(per_million, out=per_million)


def _offsets(values: Floats, reference: Floats, tilt: Floats, n_needed: int) -> tuple[Floats, Floats]:
    """Each row's offset and tilt. Both are 0 where it shares too few features with the reference."""
    offsets, is_normalised = np.zeros(len(values)), np.zeros(len(values), dtype=bool)
    for row, sample in enumerate(values):
        differences = sample - ((1 + tilt[row]) * reference if tilt[row] else reference)
        differences = differences[np.isfinite(differences)]
        is_normalised[row] = len(differences) >= n_needed
        if is_normalised[row]:
            offsets[row] = median_in_place(differences)
    return offsets, tilt * is_normalised


def _tilted(cohort: Cohort, is_train: Bools, references: Floats, recipe: Recipe) -> tuple[Bools, Floats]:
    """Whether each split's step takes tilts out, and those of all samples. Size factors have none."""
    if _takes_size_factors(cohort, recipe):
        return np.zeros(len(is_train), dtype=bool), np.zeros(is_train.shape)
    found = slopes_on(references, cohort.values)
    is_steady = are_steady(found, cohort, is_train)
    return is_steady, tilts(found.slopes) * is_steady[:, None]


def enough_shared(n_used: int) -> int:
    """`ENOUGH_SHARED` features, or most of a smaller reference."""
    return min(ENOUGH_SHARED, int(n_used) // 2 + 1)


def _takes_size_factors(train: Cohort, recipe: Recipe) -> bool:
    """Counts that were pooled with another kind of values have no library sizes."""
    are_counts = train.scale == Scale.COUNTS and train.library_sizes is not None
    return recipe.normalise == Normalisation.SIZE_FACTORS and are_counts


def _references(cohort: Cohort, is_train: Bools, recipe: Recipe) -> tuple[Floats, Floats]:
    """For each split, the reference, with gaps for the features that it does not use, and the prior."""
    references = _pooled_profiles(cohort, is_train) if cohort.is_pooled else means_in_splits(cohort.values, is_train)
    if not _takes_size_factors(cohort, recipe):
        return references, np.zeros(len(is_train))
    assert cohort.library_sizes is not None
    half_read = is_train @ zero_counts(cohort.library_sizes) / is_train.sum(axis=1)
    for reference, level in zip(references, half_read + np.log2(2 * WELL_DETECTED_READS), strict=True):
        if (reference >= level).sum() >= ENOUGH_SHARED:  # shallow libraries keep all their genes
            reference[reference < level] = np.nan
    return references, np.exp2(half_read)


def _pooled_profiles(cohort: Cohort, is_train: Bools) -> Floats:
    """Each cohort counts once, and its level is taken out, so that a feature's gaps in one cohort do not move it."""
    members = [is_train & (cohort.strata == name) for name in cohort.stratum_names()]
    profiles = means_in_splits(cohort.values, np.vstack(members)).reshape(len(members), len(is_train), -1)
    levels = _known_mean(profiles, axis=2)[:, :, None]
    return _known_mean(profiles - levels, axis=0) + _known_mean(levels, axis=0)


def _known_mean(values: Floats, axis: int) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis=axis) / np.isfinite(values).sum(axis=axis))
