"""The arrays of one cohort, as every analysis receives them."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from panelhouse.analysis.arrays import Bools, Columns, Floats, Ints, Texts, is_numeric
from panelhouse.analysis.errors import AnalysisError, RefusalError, joined
from panelhouse.analysis.outcomes import Outcome, TwoClasses
from panelhouse.analysis.vocabulary import Remedy, Scale

BATCH = "batch"
NO_STRATUM = "(none)"


@dataclass(frozen=True)
class Samples:
    """What a model reads: values on `scale`, before any correction.

    `values` is samples by features. NaN is a gap. Minus infinity is the logarithm of a zero or a negative
    value; the floor that replaces it is learned from training samples, like every other parameter.
    A covariate is a float array (age) or a text array (sex). `library_sizes` are the sums of all that was
    measured in each sample, which may be more than these features.
    """

    name: str
    sample_ids: Texts
    feature_ids: Texts
    values: Floats
    _: KW_ONLY
    covariates: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    batches: Texts | None = None
    library_sizes: Floats | None = None
    scale: Scale = Scale.NONE

    def __len__(self) -> int:
        return len(self.sample_ids)

    def rows(self, rows: Ints | Bools) -> Self:
        """These samples only."""
        return replace(self, **self._rows(rows))

    def columns(self, columns: Columns | Bools) -> Self:
        """These features only."""
        chosen = np.asarray(columns) if len(columns) else np.empty(0, np.intp)
        if chosen.dtype != bool and np.array_equal(chosen, np.arange(len(self.feature_ids))):
            return self
        return replace(self, feature_ids=self.feature_ids[chosen], values=self.values[:, chosen])

    def with_values(self, values: Floats) -> Self:
        """The same samples and features after a step."""
        return replace(self, values=values)

    def _rows(self, rows: Ints | Bools) -> dict[str, Any]:
        return {
            "sample_ids": self.sample_ids[rows],
            "values": self.values[rows],
            "covariates": {name: column[rows] for name, column in self.covariates.items()},
            "batches": _some(self.batches, rows),
            "library_sizes": _some(self.library_sizes, rows),
        }


Some = TypeVar("Some", bound=Samples)


@dataclass(frozen=True)
class Cohort(Samples):
    """Samples with an outcome. Included samples have no gaps in their covariates.

    `background` has age and sex where they are not covariates. They may have gaps, and are never corrected for,
    but they can confound the outcome all the same. So can the `technical` facts, such as an undeclared plate, which
    serve only to mark estimates.

    `subjects` are known to be one person, and models are told of them. `fold_groups` also join samples that
    are merely alike. They decide splits and intervals, and no model sees them.
    """

    outcome: Outcome
    _: KW_ONLY
    subjects: Texts | None = None
    fold_groups: Texts | None = None
    strata: Texts | None = None
    background: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    technical: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    is_pooled: bool = False
    is_normalised: bool = False

    @property
    def is_case(self) -> Bools:
        """For the analyses that exist for two classes only."""
        self.require_two_classes("This")
        assert isinstance(self.outcome, TwoClasses)
        return self.outcome.is_case

    @property
    def has_two_classes(self) -> bool:
        return isinstance(self.outcome, TwoClasses)

    def require_two_classes(self, purpose: str) -> None:
        if not self.has_two_classes:
            raise AnalysisError(
                f"{purpose} needs cases and controls, and the outcome of {self.name} is {self.outcome.name}. "
                "Define a cohort of two classes."
            )

    def against_the_rest(self) -> dict[str, Self]:
        """By the name of a group of the outcome, the cohort with that group as its cases. Two groups need one."""
        names, groups = self.outcome.group_names, self.outcome.groups
        chosen = names if len(names) > 2 else names[:1]
        return {name: replace(self, outcome=TwoClasses(groups == group)) for group, name in enumerate(chosen)}

    def _rows(self, rows: Ints | Bools) -> dict[str, Any]:
        return super()._rows(rows) | {
            "outcome": self.outcome.rows(rows),
            "subjects": _some(self.subjects, rows),
            "fold_groups": _some(self.fold_groups, rows),
            "strata": _some(self.strata, rows),
            "background": {name: column[rows] for name, column in self.background.items()},
            "technical": {name: column[rows] for name, column in self.technical.items()},
        }

    def stratum_names(self) -> list[str]:
        """In sorted order. The samples that lack a stratum do not make one."""
        return [] if self.strata is None else sorted(set(self.strata.tolist()) - {NO_STRATUM})

    def stratum(self, name: str) -> Self:
        """The samples of one stratum."""
        return replace(self.rows(np.asarray(self.strata == name)), name=f"{self.name} ({name})", is_pooled=False)

    def possible_confounders(self) -> dict[str, NDArray[Any]]:
        """The covariates, background, batches and strata. A missing number takes the mean; missing text is a level."""
        known = {
            name: np.nan_to_num(column, nan=np.nanmean(column)) if is_numeric(column) else column
            for name, column in self.background.items()
            if not is_numeric(column) or np.isfinite(column).any()
        }
        known |= self.covariates
        for name, column in ((BATCH, self.batches), ("stratum", self.strata)):
            if column is not None and len(set(column)) > 1 and not np.array_equal(column, known.get(BATCH, ())):
                known[name] = column.astype(str)
        return known

    def subject_codes(self) -> Ints:
        """Each sample's fold group or else subject, as a number from 0. Without either, each sample is its own."""
        if self.subjects is None and self.fold_groups is None:
            return np.arange(len(self))
        return np.unique(self.unit_ids(), return_inverse=True)[1]

    def unit_ids(self) -> Texts:
        """The name of what each sample stays with in a split: its fold group, its subject or itself."""
        return next(ids for ids in (self.fold_groups, self.subjects, self.sample_ids) if ids is not None)

    def linked(self, pairs: Sequence[tuple[int, int]]) -> Self:
        """The same cohort, where the two rows of each pair (one specimen twice) belong to one subject."""
        if not len(pairs):
            return self
        subjects = _joined_ids(self.sample_ids if self.subjects is None else self.subjects, pairs)
        fold_groups = None if self.fold_groups is None else _joined_ids(self.fold_groups, pairs)
        return replace(self, subjects=subjects, fold_groups=fold_groups)

    def kept_together(self, pairs: Sequence[tuple[int, int]]) -> Self:
        """The same cohort, where no split parts the two rows of a pair."""
        return replace(self, fold_groups=_joined_ids(self.unit_ids(), pairs)) if len(pairs) else self

    def count_subjects(self) -> tuple[int, ...]:
        """How many subjects have a sample in each group of the outcome."""
        return self.outcome.count_subjects(self.subject_codes())

    def require(self, per_group: int, purpose: str) -> None:
        """Refuse `purpose` unless each group of the outcome has this many subjects."""
        counts = self.count_subjects()
        if min(counts) == 0 < max(counts):
            absent = [name for name, count in zip(self.outcome.group_names, counts, strict=True) if not count]
            raise RefusalError(
                f"{purpose} needs {joined(self.outcome.group_names)}, and {self.name} has no {joined(absent)}.",
                Remedy.VALIDATE_ON,
            )
        if min(counts) < per_group:
            unit = "" if self.unit_ids() is self.sample_ids else ", counted by subject"
            remedy = "Define a cohort with more samples."
            if len(counts) > 2:
                members = self.sample_ids[self.outcome.groups == np.argmin(counts)].tolist()
                remedy = f"Merge the class of {joined(members[:10])} with another, or leave it out."
            raise AnalysisError(
                f"{purpose} needs at least {per_group} each of {joined(self.outcome.group_names)}, and "
                f"{self.name} has {joined(counts)}{unit}. {remedy}"
            )


def _some(column: NDArray[Any] | None, rows: Ints | Bools) -> NDArray[Any] | None:
    return None if column is None else column[rows]


def _joined_ids(ids: Texts, pairs: Sequence[tuple[int, int]]) -> Texts:
    """Each group that the pairs of rows connect takes the least of its ids, whatever the order of the rows."""
    names, codes = np.unique(ids, return_inverse=True)
    least = np.arange(len(names))
    ends = codes[np.array(pairs).T]
    # Each round hangs every group on the least that it touches, and shortens the chains that this makes.
    while (least[ends[0]] != least[ends[1]]).any():
        heads = least[ends]
        np.minimum.at(least, heads.max(axis=0), heads.min(axis=0))
        while (least != least[least]).any():
            least = least[least]
    return np.asarray(names[least[codes]])


def pool_cohorts(cohorts: Sequence[Cohort], *, name: str) -> Cohort:
    """Several cohorts with matched columns as one, for discovery on all of them at once.

    Each cohort is a stratum and a batch (or keeps its own batches). Sample and subject ids get the prefix
    `cohort:`. A covariate that some lack becomes background.
    """
    names = [cohort.name for cohort in cohorts]
    if len(set(names)) < max(len(names), 2):
        raise AnalysisError(f"Pooling needs two or more different cohorts, not: {', '.join(names)}.")
    for other in cohorts[1:]:
        require_matched(cohorts[0], other)
        other.outcome.like(cohorts[0].outcome, (other.name, names[0]))

    def prefixed(columns: Sequence[Texts]) -> Texts:
        return np.array([f"{c}:{text}" for c, column in zip(names, columns, strict=True) for text in column])

    origins = np.repeat(names, [len(cohort) for cohort in cohorts])
    batches = [
        cohort.name if cohort.batches is None else f"{cohort.name}:{cohort.batches[row]}"
        for cohort in cohorts
        for row in range(len(cohort))
    ]
    has_subjects = any(cohort.subjects is not None for cohort in cohorts)
    subjects = [cohort.sample_ids if cohort.subjects is None else cohort.subjects for cohort in cohorts]
    has_fold_groups = any(cohort.fold_groups is not None for cohort in cohorts)
    depths = [each.library_sizes for each in cohorts if each.scale == Scale.COUNTS and each.library_sizes is not None]
    facts = _stacked(cohorts, [{**cohort.background, **cohort.covariates} for cohort in cohorts])
    shared = [key for key in cohorts[0].covariates if all(key in cohort.covariates for cohort in cohorts)]
    return Cohort(
        name=name,
        sample_ids=prefixed([cohort.sample_ids for cohort in cohorts]),
        feature_ids=cohorts[0].feature_ids,
        values=np.vstack([cohort.values for cohort in cohorts]),
        outcome=cohorts[0].outcome.followed_by([cohort.outcome for cohort in cohorts[1:]]),
        scale=cohorts[0].scale,
        library_sizes=np.concatenate(depths) if len(depths) == len(cohorts) else None,
        covariates={key: facts[key] for key in shared},
        subjects=prefixed(subjects) if has_subjects else None,
        fold_groups=prefixed([cohort.unit_ids() for cohort in cohorts]) if has_fold_groups else None,
        batches=np.array(batches),
        strata=origins,
        background={key: column for key, column in facts.items() if key not in shared},
        technical=_stacked(cohorts, [cohort.technical for cohort in cohorts]),
        is_pooled=True,
    )


def _stacked(cohorts: Sequence[Cohort], facts: Sequence[Mapping[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    """Each of their facts over all the cohorts, with gaps for those that lack it."""
    stacked = {}
    for key in dict.fromkeys(key for each in facts for key in each):
        kinds = {is_numeric(each[key]): cohort.name for cohort, each in zip(cohorts, facts, strict=True) if key in each}
        if len(kinds) > 1:
            raise RefusalError(
                f"The covariate {key!r} is a number in {kinds[True]} but text in {kinds[False]}.", Remedy.OVERRIDE
            )
        gap = np.nan if True in kinds else ""
        stacked[key] = np.concatenate(
            [each.get(key, np.full(len(cohort), gap)) for cohort, each in zip(cohorts, facts, strict=True)]
        )
    return stacked


def require_matched(first: Samples, second: Samples) -> None:
    """Refuse two cohorts whose columns cannot be the same markers."""
    if len(first.feature_ids) != len(second.feature_ids):
        raise AnalysisError(
            f"{first.name} has {len(first.feature_ids)} features and {second.name} has "
            f"{len(second.feature_ids)}. Match their columns one to one first."
        )
