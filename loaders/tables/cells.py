"""What each cell holds, decided for many cells at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelhouse.loaders.gaps import BELOW_DETECTION, GAP

# From NUMBER on, a cell has a value. The last two are 1.234 and 1,234, whose mark may be decimal or may
# group thousands; their value is the decimal reading until the cells around them decide.
EMPTY, MISSING, BELOW, TEXT, NUMBER, DECIMAL_COMMA, POINT_OR_GROUP, COMMA_OR_GROUP = range(8)

_EXPONENT = r"(e[+-]?\d+)?"
# The form, its kind, and what to delete before reading it. The first form that fits decides.
_FORMS = (
    (r"[1-9]\d{0,2}\.\d{3}", POINT_OR_GROUP, ""),
    (r"[1-9]\d{0,2},\d{3}", COMMA_OR_GROUP, ""),
    (rf"\d*,\d+{_EXPONENT}", DECIMAL_COMMA, ""),
    (rf"(\d+\.?\d*|\.\d+){_EXPONENT}", NUMBER, ""),
    (r"\d{1,3}((,\d{3})+|(['\x{2019}\pZ]\d{3})+)(\.\d+)?", NUMBER, r"[,'\x{2019}\pZ]"),
    (r"\d{1,3}([.'\x{2019}\pZ]\d{3})+(,\d+)?", DECIMAL_COMMA, r"[.'\x{2019}\pZ]"),
)
_STARTS_NUMBER = np.isin(np.arange(256), list(b"0123456789+-."))
_ENDS_NUMBER = np.isin(np.arange(256), list(b"0123456789"))


def classify(cells: pa.StringArray) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    """The kind of each cell of a fresh array without nulls, and its value or NaN."""
    kinds = np.zeros(len(cells), np.uint8)
    _, offset_buffer, byte_buffer = cells.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(cells) + 1)
    starts, ends = offsets[:-1], offsets[1:]
    if not ends[-1:].any():
        return kinds, np.full(len(cells), np.nan)
    # Nearly all cells of a matrix are plain numbers. Their first and last bytes tell them from ids and gaps,
    # so that one cast reads them all and only the others meet a regular expression.
    data = np.frombuffer(byte_buffer, np.uint8)
    filled = ends > starts
    plain = filled & _STARTS_NUMBER[data.take(starts, mode="clip")] & _ENDS_NUMBER[data.take(ends - 1)]
    try:
        values = _cast(cells, plain)
    except pa.ArrowInvalid:
        plain = _matches(cells, r"-?\d+(\.\d+)?")
        values = _cast(cells, plain)
    kinds[plain] = NUMBER
    thirds = np.flatnonzero(plain & (data.take(ends - 4, mode="clip") == ord(".")) & (ends - starts > 4))
    sizes = np.abs(values[thirds])
    kinds[thirds[(sizes >= 1) & (sizes < 1000)]] = POINT_OR_GROUP
    if (others := np.flatnonzero(filled & ~plain)).size:
        distinct = cells.take(others).dictionary_encode()
        other_kinds, other_values = _classify_by_form(distinct.dictionary)
        codes = distinct.indices.to_numpy()
        kinds[others], values[others] = other_kinds[codes], other_values[codes]
    return kinds, values


def _classify_by_form(cells: pa.StringArray) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "\u2212", "-")
    kinds = np.where(pc.binary_length(cells).to_numpy() > 0, TEXT, EMPTY).astype(np.uint8)
    kinds[_matches(cells, GAP)] = MISSING
    kinds[_matches(cells, BELOW_DETECTION)] = BELOW
    values = np.full(len(cells), np.nan)
    undecided = np.flatnonzero(_matches(cells, r"[+-]?[\d.,].*"))
    for form, kind, grouping in _FORMS:
        fits = _matches(cells.take(undecided), f"[+-]?{form}")
        found, undecided = undecided[fits], undecided[~fits]
        digits = cells.take(found)
        digits = pc.replace_substring_regex(digits, grouping, "") if grouping else digits
        kinds[found] = kind
        values[found] = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
    return kinds, values


def _matches(cells: pa.StringArray, pattern: str) -> NDArray[np.bool_]:
    return pc.match_substring_regex(cells, f"(?i)^(?:{pattern})$").to_numpy(zero_copy_only=False)


def _cast(cells: pa.StringArray, chosen: NDArray[np.bool_]) -> NDArray[np.float64]:
    validity = pa.py_buffer(np.packbits(chosen, bitorder="little"))
    masked = pa.Array.from_buffers(pa.string(), len(cells), [validity, *cells.buffers()[1:]])
    return np.where(chosen, np.frombuffer(masked.cast(pa.float64()).buffers()[1], count=len(cells)), np.nan)
