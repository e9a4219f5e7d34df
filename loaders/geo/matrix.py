"""Series matrix files: a line for each field with a cell for each sample, then one table of values."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.files import CutOffError, decode
from panelhouse.loaders.geo.attributes import is_attribute
from panelhouse.loaders.geo.cells import Layout
from panelhouse.loaders.geo.lines import Lines, split_cells, unquote
from panelhouse.loaders.geo.series import Fields, Series, check_ids, declared_rows, shortfall
from panelhouse.loaders.geo.values import read_wide_table

_BOOKKEEPING = ("geo_accession", "channel_count", "data_row_count", "supplementary_file")
_COMMA_IN_NUMBER = re.compile(rb'\t"?[-\d.]+,\d')
_DECIMAL_POINT = re.compile(rb'\t"?-?\d*\.(\d\d?|\d{4,})"?[\t\n]')  # Three digits may be thousands.


def read_matrix(lines: Lines) -> list[Series]:
    """The one platform's samples that a series matrix holds."""
    fields, described = _read_descriptions(lines)
    header = lines.header()
    samples = _samples(described, header[1:], lines.name)
    expected = max(map(declared_rows, samples.values()))
    blocks = lines.table("the table of values")
    if header:
        layout = Layout(str(lines.name), header, np.arange(1, len(header)))
        feature_ids, values = _read_values(blocks, layout, expected)
    else:
        deque(blocks, maxlen=0)
        feature_ids, values = [], np.empty((0, len(samples)))
    if any(b"_table_begin" in line for line in lines):  # Reading to the end also verifies gzip's CRC.
        raise LoadError(f"{lines.name} holds several series matrices. Load each from its own file.")
    notes = shortfall("The table of values", len(feature_ids), expected)
    return [Series(fields, samples, feature_ids, values, notes=notes)]


def _read_values(blocks: Iterator[bytes], layout: Layout, expected: int) -> tuple[list[str], NDArray[np.float64]]:
    top = next(blocks, b"")
    blocks = chain([top] if top else [], blocks)
    if b"," in top and _COMMA_IN_NUMBER.search(top) and not _DECIMAL_POINT.search(top):
        from panelhouse.loaders.geo.resaved import read_local_numbers

        return read_local_numbers(blocks, layout)
    return read_wide_table(blocks, layout, expected_rows=expected)


def _read_descriptions(lines: Lines) -> tuple[Fields, list[tuple[str, str]]]:
    """The series' fields, and the name and text of each line that describes the samples."""
    entries: list[list[bytes]] = []
    for line in lines:
        start = line[:40].lstrip(b' "').lower()
        if start.startswith(b"!series_matrix_table_begin"):
            break
        if start.startswith(b"!"):
            entries.append([line])
        elif entries and entries[-1][-1].rpartition(b"\t")[2].count(b'"') < 2:
            entries[-1].append(line)  # A line break inside a quoted cell.
    else:
        raise CutOffError(lines.name, "it ends before its table of values")
    fields: Fields = {}
    described = []
    for entry in entries:
        tag, _, cells = b" ".join(entry).partition(b"\t")
        entity, _, field = unquote(decode(tag)).lower().partition("_")
        if entity == "!series":
            fields.setdefault(field, []).append(unquote(decode(cells)))
        elif entity == "!sample" and (is_attribute(field) or field.startswith(_BOOKKEEPING)):
            described.append((field, decode(cells)))
    return fields, described


def _samples(described: list[tuple[str, str]], columns: list[str], name: object) -> dict[str, Fields]:
    """Each sample's fields, in the order of the table's columns."""
    ids = next((split_cells(text) for field, text in described if field == "geo_accession"), columns)
    if not ids:
        raise LoadError(f"{name} names no samples. Download it again.")
    limits.check_shape(name, samples=max(len(ids), len(columns)))
    check_ids(ids, "sample", name)
    check_ids(columns, "sample", name)
    samples: dict[str, Fields] = {sample_id: {} for sample_id in ids}
    if columns and (unmatched := sorted(samples.keys() ^ set(columns))):
        raise LoadError(
            f"{name}: the table's columns and the line !Sample_geo_accession differ in {listed(unmatched)}. "
            "The file is cut off or was edited; download it again, and choose samples with `define --where`."
        )
    for field, text in described:
        cells = split_cells(text)
        if len(cells) > len(ids):  # A tab inside a quoted cell.
            cells = [cell.strip() for cell in text.strip()[1:-1].split('"\t"')]
            if len(cells) != len(ids):
                raise LoadError(
                    f"{name}: a line !Sample_{field} has more cells than the {len(ids):,} samples. "
                    "The file was edited; download it again."
                )
        for sample, cell in zip(samples.values(), cells, strict=False):
            if cell:
                sample.setdefault(field, []).append(cell)
    return {sample_id: samples[sample_id] for sample_id in columns or ids}
