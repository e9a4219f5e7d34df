"""The values of a block of cells, under the one decimal mark that the block shows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.cells import BELOW, COMMA_OR_GROUP, DECIMAL_COMMA, NUMBER, POINT_OR_GROUP, TEXT
from panelhouse.loaders.tables.grid import Grid

_CONVINCING_CELLS = 5
_REMEDY = "Save the file with decimal points and no thousands separators."


def block_values(block: Grid) -> NDArray[np.float64]:
    """A new C-ordered array, with minus infinity below detection and NaN for whatever else is no finite number."""
    values, kinds = np.array(block.numbers, order="C"), block.kinds
    values[np.isinf(values)] = np.nan
    if block.cells.delimiter == ";" or (kinds == DECIMAL_COMMA).any() or (kinds == COMMA_OR_GROUP).any():
        grouped = _grouped(block, kinds, values)
        values[grouped] = np.rint(values[grouped] * 1000)
    values[kinds == BELOW] = -np.inf
    return values


def refuse_text(
    block: Grid, feature_ids: Sequence[str], sample_ids: Sequence[str], *, may_be_attribute: bool = False
) -> None:
    """Refuse the first cell of features by samples that is neither a number nor a gap."""
    if not (is_text := block.kinds == TEXT).any():
        return
    feature, sample = (int(at) for at in np.unravel_index(is_text.argmax(), is_text.shape))
    otherwise = f"; if this is not a marker, add --attributes '{feature_ids[feature]}'" if may_be_attribute else ""
    raise LoadError(
        f"{block.name}, {block.place(feature, sample)}: '{block.part([feature], [sample]).row(0)[0][:60]}' is text "
        f"among the numbers of '{feature_ids[feature]}', in sample '{sample_ids[sample]}' (cells with text: "
        f"{is_text.sum():,}). Write a number or leave the cell empty{otherwise}."
    )


def _grouped(block: Grid, kinds: NDArray[np.uint8], values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The cells such as 1,234 and 1.234 whose mark groups thousands."""

    def example(cells: NDArray[np.bool_]) -> str:
        row, column = (int(at) for at in np.unravel_index(cells.argmax(), cells.shape))
        return f"'{block.part([row], [column]).row(0)[0]}' ({block.place(row, column)})"

    commas, either_comma = kinds == DECIMAL_COMMA, kinds == COMMA_OR_GROUP
    either_point, points = kinds == POINT_OR_GROUP, (kinds == NUMBER) & (values % 1 > 0)
    # A few commas among many 7.125s are slips, not a convention.
    against_commas = points | (either_point & (either_point.sum() > 10 * commas.sum()))
    if commas.any() and against_commas.any():
        raise LoadError(
            f"{block.name} has decimal commas, as in {example(commas)}, and decimal points, as in "
            f"{example(against_commas)}. {_REMEDY}"
        )
    if commas.any() or points.any():
        return either_point if commas.any() else either_comma
    # No cell shows the decimal mark. Decimals of fixed length leave no bare whole numbers, and trimmed ones
    # are not all of length three: beside bare whole numbers, then, several such cells are counts.
    unsure = either_comma | either_point
    has_whole_numbers = ((kinds == NUMBER) & (values != 0)).any()
    if not (either_comma.any() and either_point.any()):
        if has_whole_numbers and unsure.sum() >= _CONVINCING_CELLS:
            return unsure
        if not unsure.any() or (block.cells.delimiter == ";" and not has_whole_numbers):
            return np.zeros_like(unsure)
    raise LoadError(f"{block.name}: in {example(unsure)}, the mark may be decimal or group thousands. {_REMEDY}")
