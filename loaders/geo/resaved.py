"""Series matrices that a spreadsheet saved again, with its own separator and decimal mark."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import chunks_of, gather, read_text
from panelhouse.loaders.geo.cells import Layout
from panelhouse.loaders.geo.series import check_ids
from panelhouse.loaders.tables.body import refuse_ragged, without_empty
from panelhouse.loaders.tables.delimited import read_delimited
from panelhouse.loaders.tables.numbers import block_values, refuse_text

_BREAK = re.compile(r"[\t\r\n]+")


def with_tabs(path: Path, separator: str) -> Iterator[bytes]:
    """The file's lines as GEO separates them."""
    rows = csv.reader(io.StringIO(read_text(path), newline=""), delimiter=separator)
    try:
        while batch := list(islice(rows, 1000)):
            lines = ("\t".join(_BREAK.sub(" ", cell) for cell in cells) + "\n" for cells in batch if any(cells))
            yield "".join(lines).encode()
    except csv.Error:
        raise LoadError(f'{path}, line {rows.line_num}: a quote (") is not closed. Download the file again.') from None


def read_local_numbers(blocks: Iterable[bytes], layout: Layout) -> tuple[list[str], NDArray[np.float64]]:
    """Feature ids and values, with decimal marks settled as in any other table."""
    name = f"{layout.place}, table of values"
    content = gather(chain(["\t".join(layout.header).encode() + b"\n"], blocks), name)
    grid = without_empty(read_delimited(lambda: chunks_of(content), name))
    refuse_ragged(grid, short_too=True)
    feature_ids, block = grid.column(0)[1:], grid.part(slice(1, None), slice(1, None))
    check_ids(feature_ids, "feature", name)
    refuse_text(block, feature_ids, layout.header[1:])
    return feature_ids, block_values(block)
