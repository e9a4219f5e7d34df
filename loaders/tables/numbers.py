"""The values of a block of cells, under the one decimal mark that the block shows."""

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.cells import COMMA_OR_GROUP, DECIMAL_COMMA, NUMBER, POINT_OR_GROUP
from panelhouse.loaders.tables.grid import Grid

_REMEDY = "Save the file with decimal points and no thousands separators."


def block_values(block: Grid) -> NDArray[np.float64]:
    """A new C-ordered array, with NaN for whatever is not a finite number."""
    values, kinds = np.array(block.numbers, order="C"), block.kinds
    values[np.isinf(values)] = np.nan
    if block.cells.delimiter == ";" or (kinds == DECIMAL_COMMA).any() or (kinds == COMMA_OR_GROUP).any():
        grouped = _grouped(block, kinds, values)
        values[grouped] = np.rint(values[grouped] * 1000)
    return values


def _grouped(block: Grid, kinds: NDArray[np.uint8], values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The cells such as 1,234 and 1.234 whose mark groups thousands."""

    def example(cells: NDArray[np.bool_]) -> str:
        row, column = (int(at) for at in np.unravel_index(cells.argmax(), cells.shape))
        return f"'{block.part([row], [column]).row(0)[0]}' ({block.place(row, column)})"

    commas, either_comma, either_point = (kinds == k for k in (DECIMAL_COMMA, COMMA_OR_GROUP, POINT_OR_GROUP))
    points = (kinds == NUMBER) & (values % 1 > 0)
    whole_numbers = (kinds == NUMBER) & ~points
    if not points.any() and either_point.sum() > 10 * (commas | either_comma).sum() > 0:
        points = either_point  # A few commas among many 7.125s are slips, not a convention.
    if commas.any() and points.any():
        raise LoadError(
            f"{block.name} has decimal commas, as in {example(commas)}, and decimal points, as in "
            f"{example(points)}. {_REMEDY}"
        )
    if commas.any():
        return either_point
    # With thousands grouped, no number of four digits is written without a mark.
    may_group = not (np.abs(values[whole_numbers]) >= 1000).any()
    if points.any() and not (points is either_point and either_comma.any()):
        return either_comma
    if block.cells.delimiter == ";" and not either_point.any():
        return np.zeros_like(commas)
    unsure = either_comma if either_comma.any() else either_point & may_group & whole_numbers.any()
    if not may_group and block.cells.delimiter == "," and (np.abs(values[whole_numbers]) >= 1e6).any():
        return either_comma  # Some cell was 1,234,567.
    if unsure.any():
        raise LoadError(
            f"{block.name}: in {example(unsure)}, the mark may be decimal or group thousands. {_REMEDY}"
        )
    return unsure
