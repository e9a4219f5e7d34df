"""Which samples of one cohort are, or share a specimen or subject with, samples of another."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from panelhouse.analysis.arrays import Bools
from panelhouse.analysis.cohort import Cohort

Pairs = list[tuple[str, str]]

_GEO_SAMPLE = re.compile(r"GSM\d+")


class Matches(NamedTuple):
    """Pairs of ids whose values are one specimen's, and pairs that are merely alike."""

    same: Pairs
    similar: Pairs

    def reversed(self) -> "Matches":
        """From the other cohort's side."""
        return Matches(*([(second, first) for first, second in pairs] for pairs in self))


def related_pairs(
    sample_ids: Collection[str], *, is_same_dataset: bool, matches: Pairs, subjects: Mapping[str, str]
) -> Pairs:
    """Pairs of one of `sample_ids` and a sample of the other cohort that cannot be an independent test of it.

    An id is the same sample within a dataset, and a GEO accession is so anywhere. `matches` are the audit's, from
    the first cohort to the other. `subjects` are those of the shared dataset.
    """
    sample_ids = set(sample_ids)
    given = sorted(sample_ids)
    pairs = [(sample, sample) for sample in given if is_same_dataset or _GEO_SAMPLE.fullmatch(sample)]
    pairs += [(sample, other) for sample, other in matches if sample in sample_ids]
    if is_same_dataset:
        one_of = {subjects[sample]: sample for sample in given if sample in subjects}
        pairs += [(one_of[subject], other) for other, subject in subjects.items() if subject in one_of]
    return pairs


def of_same_subjects(cohort: Cohort, rows: Bools) -> Bools:
    """These rows, and all others of the same subjects."""
    subjects = cohort.subject_codes()
    return np.isin(subjects, subjects[rows])


def with_their_subjects(cohort: Cohort, sample_ids: Collection[str]) -> set[str]:
    """The same by id. Ids that the cohort lacks are kept."""
    rows = of_same_subjects(cohort, np.isin(cohort.sample_ids, list(sample_ids)))
    return {*sample_ids, *cohort.sample_ids[rows].tolist()}


def link(cohort: Cohort, same: Sequence[tuple[str, str]], similar: Sequence[tuple[str, str]] = ()) -> Cohort:
    """The cohort where each pair of `same` is one subject, and each of `similar` stays in one fold."""
    row = {sample: index for index, sample in enumerate(cohort.sample_ids.tolist())}

    def rows(pairs: Sequence[tuple[str, str]]) -> list[tuple[int, int]]:
        return [(row[one], row[other]) for one, other in pairs if one in row and other in row]

    return cohort.linked(rows(same)).kept_together(rows(similar))
