"""What every GEO format is read into, before it becomes a dataset."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError, listed

# The lines that describe one entity, under SOFT's names without their prefix: {"title": ["..."]}.
Fields = dict[str, list[str]]


@dataclass(frozen=True)
class Platform:
    """A platform's table, all text, with the feature ids in its first column."""

    accession: str | None
    table: pa.Table
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Series:
    """The samples of a series that share a platform. `values` is features by samples.

    `genes` are the gene names and the controls, if the values came in a table of their own.
    """

    fields: Fields
    samples: dict[str, Fields]
    feature_ids: list[str]
    values: NDArray[np.float64]
    platform: Platform | None = None
    notes: tuple[str, ...] = ()
    genes: tuple[pa.Table, frozenset[str]] | None = None

    @property
    def accession(self) -> str | None:
        return first(self.fields, "geo_accession") or None

    @property
    def platform_id(self) -> str | None:
        return first(next(iter(self.samples.values())), "platform_id") or None

    @property
    def has_ncbi_counts(self) -> bool:
        """Whether this is human RNA-seq, for most of which NCBI has computed counts."""
        return any(
            first(sample, "library_strategy").lower() == "rna-seq" and first(sample, "organism_ch1") == "Homo sapiens"
            for sample in self.samples.values()
        )


def first(fields: Fields, name: str) -> str:
    """The first value of a field, or an empty string."""
    return next(iter(fields.get(name, ())), "")


def declared_rows(fields: Fields) -> int:
    """The number of rows that an entity says its table has."""
    count = first(fields, "data_row_count")
    return int(count) if count.isdecimal() and len(count) < 19 else 0


def shortfall(what: str, found: int, declared: int) -> tuple[str, ...]:
    """A note if a table is well formed but was shortened, as no failed download leaves it."""
    if found >= declared:
        return ()
    return (f"{what} was cut short: it has {found:,} of the {declared:,} rows that the file declares.",)


def check_ids(ids: Sequence[str], kind: str, name: object) -> None:
    """Refuse ids that are empty or repeated."""
    distinct = set(ids)
    if "" in distinct:
        raise LoadError(f"{name}: {kind} number {ids.index('') + 1:,} has no id. Give it one or remove it.")
    if len(distinct) < len(ids):
        repeated = [each for each, count in Counter(ids).items() if count > 1]
        raise LoadError(f"{name} has the {kind} {listed(repeated)} more than once. Keep one of each.")
