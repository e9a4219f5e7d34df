"""Matrices of values, from one wide table or from a table for each sample."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.geo.cells import Layout, decode_ids, parse_values
from panelhouse.loaders.geo.series import Fields, Platform, Series, check_ids, declared_rows, first, shortfall

# One thread unpacks, and cannot feed more parsers than this.
_PARSERS = min(3, os.cpu_count() or 1)

Parsed = tuple[pa.Array, NDArray[np.float64]]


def read_wide_table(
    blocks: Iterable[bytes], layout: Layout, *, expected_rows: int = 0
) -> tuple[list[str], NDArray[np.float64]]:
    """Feature ids and values. The matrix is held once: it is filled, and if need be grown, in place."""
    width = len(layout.value_columns)
    limits.check_shape(layout.place, samples=width, features=expected_rows)
    values = np.empty((expected_rows, width))
    feature_ids: list[str] = []
    for ids, block in _parse_ahead(blocks, layout):
        start, end = len(feature_ids), len(feature_ids) + len(ids)
        limits.check_shape(layout.place, samples=width, features=end)
        if end > len(values):
            values.resize((end + end // 8, width), refcheck=False)
        values[start:end] = block
        feature_ids += decode_ids(ids)
    values.resize((len(feature_ids), width), refcheck=False)
    check_ids(feature_ids, "feature", layout.place)
    return feature_ids, values


def _parse_ahead(blocks: Iterable[bytes], layout: Layout) -> Iterator[Parsed]:
    """Parsed blocks in their order, while this thread unpacks the next few."""
    with ThreadPoolExecutor(_PARSERS) as pool:
        pending: deque[Future[Parsed]] = deque()
        for block in blocks:
            pending.append(pool.submit(parse_values, block, layout))
            if len(pending) > 2 * _PARSERS:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()


class SampleTables:
    """Joins the tables of one platform's samples by feature id."""

    def __init__(self, name: object) -> None:
        self._name = name
        self._rows: dict[str, int] = {}
        self._columns: dict[str, tuple[NDArray[np.int32], NDArray[np.float64]]] = {}
        self._last_ids: pa.Array | None = None
        self._last_rows = np.empty(0, np.int32)

    def add(self, sample_id: str, header: list[str], blocks: Iterable[bytes]) -> None:
        """Read the VALUE column of a sample's table. Sequencing samples may have a table without one."""
        place = f"{self._name}, table of {sample_id}"
        names = [column.upper() for column in header]
        if "VALUE" not in names[1:]:
            deque(blocks, maxlen=0)
            return
        if names[0] != "ID_REF" and "ID_REF" in names:
            raise LoadError(f"{place}: ID_REF is not the first column. Move it there.")
        layout = Layout(place, header, [names.index("VALUE", 1)], is_ragged=True)
        parts, count = [], 0
        for block in blocks:
            parts.append(parse_values(block, layout))
            count += len(parts[-1][0])
            limits.check_shape(place, features=count)
        if count:
            rows = self._rows_of(pa.concat_arrays([ids for ids, _ in parts]), place)
            self._columns[sample_id] = rows, np.concatenate([values for _, values in parts]).ravel()
            limits.check_shape(self._name, samples=len(self._columns), features=len(self._rows))

    def _rows_of(self, ids: pa.Array, place: str) -> NDArray[np.int32]:
        """Samples nearly always list the same features in the same order, and then share the answer."""
        if self._last_ids is None or not ids.equals(self._last_ids):
            feature_ids = decode_ids(ids)
            check_ids(feature_ids, "feature", place)
            rows = [self._rows.setdefault(feature_id, len(self._rows)) for feature_id in feature_ids]
            self._last_ids, self._last_rows = ids, np.array(rows, np.int32)
        return self._last_rows

    def series(self, fields: Fields, samples: dict[str, Fields], platform: Platform | None) -> Series:
        """The samples with their values; a feature that a sample does not list is a gap."""
        limits.check_shape(self._name, samples=len(samples), features=len(self._rows))
        values = np.full((len(self._rows), len(samples)), np.nan)
        short: list[str] = []
        for position, (sample_id, sample) in enumerate(samples.items()):
            rows, column = self._columns.pop(sample_id, (np.empty(0, np.int32), np.empty(0)))
            values[rows, position] = column
            short += shortfall(f"The table of {sample_id}", len(rows), declared_rows(sample))
        others = f" The tables of {len(short) - 1:,} more samples were cut short too." if short[1:] else ""
        notes = (short[0] + others,) if short else ()
        return Series(fields, samples, list(self._rows), values, platform, notes)


def by_platform(samples: dict[str, Fields]) -> dict[str, dict[str, Fields]]:
    """The samples of each platform, in the file's order."""
    groups: dict[str, dict[str, Fields]] = {}
    for sample_id, sample in samples.items():
        groups.setdefault(first(sample, "platform_id"), {})[sample_id] = sample
    return groups
