"""What loaders return."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from panelhouse.loaders.arrays import text_table
from panelhouse.loaders.choices import Quantity

ATTRIBUTES = pa.schema([("sample_id", pa.string()), ("key", pa.string()), ("value", pa.string())])
FEATURE_ATTRIBUTES = pa.schema([("feature_id", pa.string()), ("key", pa.string()), ("value", pa.string())])
FEATURE_NAMES = pa.schema([("feature_id", pa.string()), ("name", pa.string()), ("kind", pa.string())])
EDGES = pa.schema([("name_a", pa.string()), ("name_b", pa.string()), ("score", pa.float64())])
# The rows in which HTSeq and STAR count reads of no gene; R puts an X before them.
READ_COUNTER = re.compile(
    r"(X?__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"
)


@dataclass(frozen=True)
class Source:
    """One file that was read: its path or address, and the SHA-256 of its bytes."""

    location: str
    checksum: str


@dataclass(frozen=True)
class Dataset:
    """Values and sample attributes, as the file has them.

    `values` is features by samples, C-ordered, with NaN for gaps and minus infinity for values below detection;
    it has no rows if the file has no values.
    `attributes` has one row per sample and lower-case key. `feature_names` has the gene identifiers that the
    file gives each feature, one to a row and not yet resolved. `controls` are the array's control features.
    A named `format` tells its `quantity`, and `feature_attributes` such as detection limits.
    `notes` are what the user should be told, such as where the values of an empty series can be had.
    """

    sample_ids: list[str]
    feature_ids: list[str]
    values: NDArray[np.float64]
    attributes: pa.Table
    feature_names: pa.Table = field(default_factory=lambda: text_table([], FEATURE_NAMES))
    controls: frozenset[str] = frozenset()
    feature_attributes: pa.Table = field(default_factory=lambda: text_table([], FEATURE_ATTRIBUTES))
    format: str | None = None
    quantity: Quantity | None = None
    accession: str | None = None
    platform: str | None = None
    title: str | None = None
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()

    def library_sizes(self) -> NDArray[np.float64]:
        """Each sample's sum of values, without the rows that count the reads that met no gene."""
        is_gene = np.array([not READ_COUNTER.fullmatch(feature_id) for feature_id in self.feature_ids], bool)
        return self.values.sum(axis=0, where=np.isfinite(self.values) & is_gene[:, None])


@dataclass(frozen=True)
class GeneList:
    """Distinct gene names, not yet resolved."""

    names: list[str]
    source: Source
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Network:
    """Undirected edges between gene names, not yet resolved."""

    edges: pa.Table
    source: Source
    notes: tuple[str, ...] = ()
