"""Datasets that are declared to hold the same people."""

from collections.abc import Collection

from panelhouse.analysis.overlap import Pairs
from panelhouse.marts.arrays import Stored
from panelhouse.store import Connection


def read_same_subjects(connection: Connection) -> set[frozenset[str]]:
    """Pairs of datasets. It is a fact about them, whichever of their cohorts declares it."""
    query = "select dataset, unnest(same_subjects_as) from ph_raw.cohort_definitions"
    return set(map(frozenset, connection.execute(query).fetchall()))


def pairs_by_id(source: Stored | None, sample_ids: Collection[str], target: Stored) -> Pairs | None:
    """Each sample of `target` beside one of `sample_ids` of its person. None if no ids say who is who."""
    if source is None:
        return None
    own, theirs = _ids(source, target), _ids(target, source)
    if set(own.values()).isdisjoint(theirs.values()):
        return None
    one_of = {own[sample]: sample for sample in sorted(sample_ids) if sample in own}
    return [(one_of[person], sample) for sample, person in theirs.items() if person in one_of]


def _ids(stored: Stored, other: Stored) -> dict[str, str]:
    """A cohort without repeats has no subject key of its own, but may have the other's as an attribute."""
    ids = stored.subjects
    if not ids and other.subject_key in stored.attributes:
        ids = dict(zip(stored.everyone.sample_ids.tolist(), stored.attributes[other.subject_key].tolist(), strict=True))
    return {sample: person.casefold() for sample, person in ids.items() if person}
