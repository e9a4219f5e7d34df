"""Taking out each sample's loading or depth, as its median distance from a frozen reference profile."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Columns, Floats, means_in_splits
from panelhouse.analysis.cohort import Cohort, Samples
from panelhouse.analysis.notes import Note
from panelhouse.analysis.parameters import PerFeature
from panelhouse.analysis.steps.base import Recipe, Step
from panelhouse.analysis.steps.scale import zero_counts
from panelhouse.analysis.vocabulary import Normalisation, Scale

ENOUGH_SHARED = 30
WELL_DETECTED_READS = 10
_SPLITS_AT_ONCE = 128


@dataclass(frozen=True)
class NotNormalised(Note):
    """These many samples share too few features with the reference, and are taken to be loaded like the average."""

    n_samples: int


@dataclass(frozen=True)
class Normalise(Step):
    """Subtracts the median of a sample's differences from `reference`, over the features that both have.

    `is_used` is 1 for the features that count. For size factors (Anders and Huber 2010) those are the well-detected
    genes, and `prior` is half a read at the average training depth, per million. It takes the place of the sample's
    own half read, which would let genes without reads tell the depth.
    """

    name = "normalise"
    needs_whole_assay = True

    reference: PerFeature
    is_used: PerFeature
    prior: float = 0.0

    @classmethod
    def applies(cls, train: Cohort, recipe: Recipe) -> bool:
        return recipe.normalise in (Normalisation.MEDIAN, Normalisation.SIZE_FACTORS)

    @classmethod
    def fit(cls, train: Cohort, recipe: Recipe) -> Self:
        [reference], [prior] = _references(train, np.ones((1, len(train)), dtype=bool), recipe)
        return cls(np.nan_to_num(reference), np.isfinite(reference).astype(np.float64), float(prior))

    def apply(self, samples: Samples) -> Floats:
        return self._shifted(samples, samples.values)

    def apply_to(self, samples: Samples, columns: Columns) -> Floats:
        return self._shifted(samples, samples.values[:, columns])

    def offsets(self, values: Floats) -> Floats:
        """One for each row; 0 where it shares too few features with the reference."""
        reference, needed = np.where(self.is_used > 0, self.reference, np.nan), self.n_needed
        offsets = np.zeros(len(values))
        for row, sample in enumerate(values):
            differences = sample - reference
            differences = differences[np.isfinite(differences)]
            if len(differences) >= needed:
                offsets[row] = _median(differences)
        return offsets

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
                f"geometric means, over the genes with at least {WELL_DETECTED_READS} reads on that average."
            )
        return "Each sample was shifted by the median of its differences from the training samples' mean profile."

    @classmethod
    def panel_in_splits(cls, cohort: Cohort, panel: Columns, is_train: Bools, recipe: Recipe) -> Floats:
        from panelhouse.analysis.steps.split_medians import median_differences  # numba, which `predict` can do without

        markers, done = cohort.values[:, panel], []
        for start in range(0, len(is_train), _SPLITS_AT_ONCE):
            references, priors = _references(cohort, is_train[start : start + _SPLITS_AT_ONCE], recipe)
            needed = np.array([enough_shared(n_used) for n_used in np.isfinite(references).sum(axis=1)])
            offsets = median_differences(cohort.values, references, needed)
            done += [_less(cohort, markers, *each).T for each in zip(offsets, priors, strict=True)]
        return np.array(done)

    def _shifted(self, samples: Samples, values: Floats) -> Floats:
        return _less(samples, values, self.offsets(samples.values), self.prior)


def enough_shared(n_used: int) -> int:
    """`ENOUGH_SHARED` features, or most of a smaller reference."""
    return min(ENOUGH_SHARED, int(n_used) // 2 + 1)


def _less(samples: Samples, values: Floats, offsets: Floats, prior: float) -> Floats:
    """`values` are some columns of `samples`."""
    if not prior or samples.scale != Scale.COUNTS or samples.library_sizes is None:
        return values - offsets[:, None]
    half_reads = np.exp2(zero_counts(samples.library_sizes))[:, None]
    per_million = np.exp2(values)
    per_million -= half_reads
    per_million[per_million < 1e-9 * half_reads] = 0.0  # what rounding leaves of no reads
    per_million *= np.exp2(-offsets)[:, None]
    per_million += prior
    return np.log2(per_million, out=per_million)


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
    members = [np.asarray(cohort.strata == name) for name in cohort.stratum_names()]
    profiles = np.array([means_in_splits(cohort.values[rows], is_train[:, rows]) for rows in members])
    levels = _known_mean(profiles, axis=2)[:, :, None]
    return _known_mean(profiles - levels, axis=0) + _known_mean(levels, axis=0)


def _known_mean(values: Floats, axis: int) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis=axis) / np.isfinite(values).sum(axis=axis))


def _median(values: Floats) -> float:
    """It reorders `values`. One partition is several times quicker than the two of `np.median`."""
    middle = len(values) // 2
    values.partition(middle)
    return float(values[middle] if len(values) % 2 else (values[:middle].max() + values[middle]) / 2)
