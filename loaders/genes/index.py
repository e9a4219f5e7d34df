"""The genes that each name in a column of HGNC's table stands for."""

from collections import defaultdict
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc


class Index:
    """`keys` and `genes` are pairs. Nearly every key has one gene, so only the others are given a collection."""

    def __init__(self, keys: list[str], genes: list[str]) -> None:
        self.keys, self.genes = keys, genes
        self._last = dict(zip(keys, genes, strict=True))
        self._others: dict[str, list[str]] = defaultdict(list)
        if len(self._last) < len(keys):
            for key, gene in zip(keys, genes, strict=True):
                if self._last[key] != gene:
                    self._others[key].append(gene)

    @classmethod
    def of(cls, hgnc: pa.Table, column: str) -> Self:
        """By the column's names in upper case."""
        cells = pc.split_pattern(pc.utf8_upper(hgnc[column]), "|").combine_chunks()
        genes = hgnc["symbol"].take(pc.list_parent_indices(cells))
        return cls(cells.flatten().to_pylist(), genes.to_pylist())

    def __contains__(self, key: str) -> bool:
        return key in self._last

    def get(self, key: str) -> tuple[str, ...]:
        """The key's genes in order; none if it is unknown."""
        if key in self._others:
            return tuple(sorted({self._last[key], *self._others[key]}))
        return (self._last[key],) if key in self._last else ()
