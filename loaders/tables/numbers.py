"""The values of a block of cells, under the one decimal mark that the block shows."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.cells import BELOW, COMMA_OR_GROUP, DECIMAL_COMMA, EMPTY, NUMBER, POINT_OR_GROUP, TEXT
from panelhouse.loaders.tables.grid import Cells, Grid

_CONVINCING_CELLS = 5
_SAMPLE_ROWS = 200
_CELLS_PER_PART = 1 << 18
_TILE_SIDE = 512
_REMEDY = "Save the file with decimal points and no thousands separators."


def block_values(
    block: Grid, *, features: NDArray[np.intp] | None = None, are_whole: bool = False
) -> NDArray[np.float64]:
    """A new C-ordered array, with minus infinity below detection and NaN for whatever else is no finite number.

    Each row of `block` is one feature, unless `features` numbers the feature of each cell. With `are_whole`, the
    format writes no decimals, so 1.234 has been rewritten with a separator of thousands.
    """
    values, kinds = _as_written(block), block.kinds
    highest = kinds.max(initial=EMPTY)
    grouped = None
    if highest > NUMBER:
        shows_points = _have_points(kinds[:_SAMPLE_ROWS], values[:_SAMPLE_ROWS]).any()
        has_commas = (kinds == DECIMAL_COMMA).any()
        if are_whole and not shows_points and not has_commas:
            grouped = kinds > DECIMAL_COMMA
        elif not shows_points or has_commas or highest == COMMA_OR_GROUP:
            owners = np.broadcast_to(np.arange(len(values))[:, None], values.shape) if features is None else features
            grouped = _grouped(block, kinds, values, owners)
    if grouped is not None:
        np.multiply(values, 1000, out=values, where=grouped)
        np.rint(values, out=values, where=grouped)
    return values


def column_values(grid: Grid, column: int) -> NDArray[np.float64]:
    """The values of one column, all of which measure the same thing."""
    return block_values(grid.part(columns=[column]).transposed())[0]


def refuse_text(
    block: Grid,
    feature_ids: Sequence[str],
    sample_ids: Sequence[str],
    *,
    may_be_attribute: bool = False,
    may_be_description: bool = False,
) -> None:
    """Refuse the first cell of features by samples that is neither a number nor a gap."""
    is_text = block.kinds == TEXT
    if not is_text.any():
        return
    feature, sample = (int(at) for at in np.unravel_index(is_text.argmax(), is_text.shape))
    text = block.part([feature], [sample]).row(0)[0][:60]
    remedies = ["Write a number alone"]
    if not text[:1].isdigit():
        remedies = [
            f"If it stands for a gap, give --missing '{text}', or --missing '{text}=low' for one below detection"
        ]
    if may_be_description and is_text[:, sample].sum() >= is_text[feature].sum():
        remedies.append(f"if the column is no sample, give --columns '!{sample_ids[sample]}'")
    elif may_be_attribute or may_be_description:
        remedies.append(f"if this is not a marker, give --attributes '{feature_ids[feature]}'")
    raise LoadError(
        f"{block.name}, {block.place(feature, sample)}: '{text}' is text among the numbers of "
        f"'{feature_ids[feature]}', in sample '{sample_ids[sample]}' (cells with text: {is_text.sum():,}). "
        f"{'; '.join(remedies)}."
    )


def _as_written(block: Grid) -> NDArray[np.float64]:
    """With every mark read as a decimal one."""
    values = np.empty(block.shape)

    def copy(tile: tuple[slice, slice]) -> None:
        part, cells = values[tile], block.part(*tile)
        part[:] = cells.numbers
        for is_special, meaning in ((np.isinf(part), np.nan), (cells.kinds == BELOW, -np.inf)):
            if is_special.any():
                part[is_special] = meaning

    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        list(threads.map(copy, _tiles(*block.shape)))
    return values


def _tiles(height: int, width: int) -> Iterator[tuple[slice, slice]]:
    """Rectangles as near to square as the block allows, so that each stays in the cache while it is transposed."""
    down, across = (_CELLS_PER_PART // min(max(other, 1), _TILE_SIDE) for other in (width, height))
    for top, left in product(range(0, height, down), range(0, width, across)):
        yield slice(top, top + down), slice(left, left + across)


def _parts(values: NDArray[np.float64]) -> list[slice]:
    """Runs of rows, so that what is computed on the way stays small beside the matrix."""
    step = max(8, _CELLS_PER_PART // max(1, values.shape[1]))
    return [slice(start, start + step) for start in range(0, len(values), step)]


def _have_points(kinds: NDArray[np.uint8], values: NDArray[np.float64]) -> NDArray[np.bool_]:
    have_points = kinds == NUMBER
    for rows in _parts(values):
        have_points[rows] &= values[rows] != np.rint(values[rows])
    return have_points


def _grouped(
    block: Grid, kinds: NDArray[np.uint8], values: NDArray[np.float64], features: NDArray[np.intp]
) -> NDArray[np.bool_] | None:
    """The cells such as 1,234 and 1.234 whose mark groups thousands, if any does."""

    def example(cells: NDArray[np.bool_]) -> str:
        row, column = (int(at) for at in np.unravel_index(cells.argmax(), cells.shape))
        return f"'{block.part([row], [column]).row(0)[0]}' ({block.place(row, column)})"

    commas, either_comma = kinds == DECIMAL_COMMA, kinds == COMMA_OR_GROUP
    either_point, points = kinds == POINT_OR_GROUP, _have_points(kinds, values)
    # A few commas among many 7.125s are slips, not a convention.
    against_commas = points | (either_point & (either_point.sum() > 10 * commas.sum()))
    if commas.any() and against_commas.any():
        raise LoadError(
            f"{block.name} has decimal commas, as in {example(commas)}, and decimal points, as in "
            f"{example(against_commas)}. {_REMEDY}"
        )
    mark = "," if commas.any() else "." if points.any() else _mark_elsewhere(block.cells)
    unsure = {",": either_point, ".": either_comma, "": either_comma | either_point}[mark]
    if not unsure.any():
        return None
    as_groups, as_decimals = _votes(values, unsure, (kinds >= NUMBER) & ~unsure, features)
    if mark:
        if as_groups >= as_decimals:
            return unsure
        if not (commas.any() or points.any()):
            return None
    elif not (either_comma.any() and either_point.any()):
        # No cell shows the decimal mark. Decimals of fixed length leave no bare whole numbers, and trimmed ones
        # are not all of length three: beside bare whole numbers, then, several such cells are counts.
        is_usual_mark = either_point.any() != (block.cells.delimiter == ";")
        if as_groups > as_decimals and (as_groups >= _CONVINCING_CELLS or not is_usual_mark):
            return unsure
        has_whole_numbers = ((kinds == NUMBER) & (values != 0)).any()
        if is_usual_mark or (either_point.any() and not has_whole_numbers):
            return None
        if has_whole_numbers and not as_decimals and unsure.sum() >= _CONVINCING_CELLS:
            return unsure
    raise LoadError(f"{block.name}: in {example(unsure)}, the mark may be decimal or group thousands. {_REMEDY}")


def _mark_elsewhere(cells: Cells) -> str:
    """The decimal mark that the top of the file shows, if it shows just one."""
    kinds, numbers = cells.kinds[:_SAMPLE_ROWS], cells.numbers[:_SAMPLE_ROWS]
    commas, points = (kinds == DECIMAL_COMMA).sum(), _have_points(kinds, numbers).sum()
    if commas >= _CONVINCING_CELLS and not points:
        return ","
    return "." if points >= _CONVINCING_CELLS and not commas else ""


def _votes(
    values: NDArray[np.float64], unsure: NDArray[np.bool_], sure: NDArray[np.bool_], features: NDArray[np.intp]
) -> tuple[int, int]:
    """How many unsure cells lie nearer their feature's largest sure value as thousands, and how many as decimals."""
    largest = np.zeros(features.max() + 1)
    for rows in _parts(values):
        np.fmax.at(largest, features[rows][sure[rows]], np.abs(values[rows][sure[rows]]))
    as_groups = as_decimals = 0
    for rows in _parts(values):
        ratios = largest[features[rows][unsure[rows]]] / np.abs(values[rows][unsure[rows]])
        as_groups += int((ratios > np.sqrt(1000)).sum())
        as_decimals += int(((ratios > 0) & (ratios <= np.sqrt(1000))).sum())
    return as_groups, as_decimals
