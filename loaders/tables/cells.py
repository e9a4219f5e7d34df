"""What each cell holds, decided for many cells at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelhouse.loaders.arrays import flags_of, number_array, numbers_of
from panelhouse.loaders.gaps import BELOW_DETECTION, GAP
from panelhouse.loaders.spans import Spans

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
_ZERO, _POINT, _COMMA, _MINUS, _PLUS = b"0.,-+"
_TRIED_FIRST = 500


def classify(cells: Spans) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    """The kind of each cell, and its value or NaN."""
    data, starts, ends = cells.data, cells.starts, cells.ends
    lengths = ends - starts
    is_filled = lengths > 0
    if not is_filled.any():
        return np.full(len(cells), EMPTY, np.uint8), np.full(len(cells), np.nan)
    # Nearly all cells of a matrix are plain numbers. Their first and last bytes tell them from ids and gaps,
    # so that one cast reads them all and only the others meet a regular expression.
    first, last = data.take(starts, mode="clip"), data.take(ends - 1, mode="clip")
    starts_number = (first - _ZERO < 10) | (first == _MINUS) | (first == _PLUS) | (first == _POINT)
    is_plain = is_filled & starts_number & (last - _ZERO < 10)
    try:
        cells.first(_TRIED_FIRST).numbers(is_plain[:_TRIED_FIRST])  # A cast that fails in most cells is slow.
        values, kinds = cells.numbers(is_plain), is_plain * np.uint8(NUMBER)
    except pa.ArrowInvalid:
        texts = cells.texts_at(np.arange(len(cells)))
        is_plain = _matches(texts, r"-?(\d+(\.\d+)?|(0|[1-9]\d*),\d+)")
        values = Spans(np.where(data == _COMMA, np.uint8(_POINT), data), starts, ends).numbers(is_plain)
        kinds = is_plain * np.where(flags_of(pc.match_substring(texts, ",")), np.uint8(DECIMAL_COMMA), np.uint8(NUMBER))
    _mark_unsure(kinds, values, data.take(ends - 4, mode="clip"), is_plain & (lengths > 4))
    others = np.flatnonzero(is_filled & ~is_plain)
    if others.size:
        distinct = cells.texts_at(others).dictionary_encode()
        other_kinds, other_values = _classify_by_form(distinct.dictionary)
        codes = numbers_of(distinct.indices)
        kinds[others], values[others] = other_kinds[codes], other_values[codes]
    return kinds, values


def _mark_unsure(
    kinds: NDArray[np.uint8], values: NDArray[np.float64], fourth_last: NDArray[np.uint8], may_be: NDArray[np.bool_]
) -> None:
    """Give their kinds to the numbers from 1 to 999 that have three digits after their mark."""
    for mark, kind in ((_POINT, POINT_OR_GROUP), (_COMMA, COMMA_OR_GROUP)):
        is_unsure = may_be & (fourth_last == mark)
        if is_unsure.any():
            sizes = np.abs(values)
            is_unsure &= (sizes >= 1) & (sizes < 1000)
            np.maximum(kinds, is_unsure * np.uint8(kind), out=kinds)


def count(flags: NDArray[np.bool_], axis: int) -> NDArray[np.int32]:
    """How many are true. numpy's own sum takes several times as long, for it adds in 64 bits."""
    narrowest = np.min_scalar_type(flags.shape[axis])
    return flags.view(np.uint8).sum(axis=axis, dtype=narrowest).astype(np.int32)


def _classify_by_form(cells: pa.Array) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "\u2212", "-")
    kinds = np.where(numbers_of(pc.binary_length(cells)) > 0, TEXT, EMPTY).astype(np.uint8)
    kinds[_matches(cells, GAP)] = MISSING
    kinds[_matches(cells, BELOW_DETECTION)] = BELOW
    values = np.full(len(cells), np.nan)
    undecided = np.flatnonzero(_matches(cells, r"[+-]?[\d.,].*"))
    for form, kind, grouping in _FORMS:
        if not undecided.size:
            break
        fits = _matches(cells.take(number_array(undecided)), f"[+-]?{form}")
        found, undecided = undecided[fits], undecided[~fits]
        digits = cells.take(number_array(found))
        digits = pc.replace_substring_regex(digits, grouping, "") if grouping else digits
        kinds[found] = kind
        values[found] = numbers_of(pc.replace_substring(digits, ",", ".").cast(pa.float64()))
    return kinds, values


def _matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return flags_of(pc.match_substring_regex(cells, f"(?i)^(?:{pattern})$"))
