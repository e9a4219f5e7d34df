"""Arrow arrays to and from buffers, because pyarrow's conversions import pandas, which is slower than most loads."""

from collections.abc import Sequence
from itertools import chain
from types import NoneType
from typing import Any, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def text_array(texts: Sequence[str | None]) -> pa.Array:
    is_known = np.array([text is not None for text in texts], bool) if None in texts else None
    filled = cast("Sequence[str]", texts) if is_known is None else [text or "" for text in texts]
    joined = "".join(filled)
    sizes = map(len, filled if joined.isascii() else map(str.encode, filled))
    offsets = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(np.fromiter(sizes, np.int64, len(texts)), out=offsets[1:])
    buffers = [None if is_known is None else bits(is_known), pa.py_buffer(offsets), pa.py_buffer(joined.encode())]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers).cast(pa.string())


def text_table(rows: Sequence[Sequence[str | None]], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_arrays([text_array([row[at] for row in rows]) for at in range(len(schema))], schema=schema)


def number_array(numbers: NDArray, is_known: NDArray[np.bool_] | None = None) -> pa.Array:
    """The contiguous numbers or truth values, flattened, with nulls where they are not known."""
    data = bits(numbers) if numbers.dtype == bool else pa.py_buffer(numbers)
    validity = None if is_known is None else bits(is_known)
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), numbers.size, [validity, data])


def array_of(values: Any) -> pa.Array:
    """As `pa.array(values, from_pandas=True)`, to which it leaves all but texts, numbers, flags and lists of them."""
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "biuf":
        return number_array(np.ascontiguousarray(values), ~np.isnan(values) if values.dtype.kind == "f" else None)
    items = values.tolist() if isinstance(values, np.ndarray) else list(values)
    kinds = set(map(type, items))

    def are_all(*allowed: type) -> bool:
        return all(issubclass(kind, (*allowed, NoneType)) for kind in kinds)

    if are_all(str):
        return text_array(items)
    if are_all(bool, np.bool_) or (are_all(int, float, np.number) and bool not in kinds):
        numbers = np.array([False if item is None else item for item in items])
        if numbers.dtype != object:
            return number_array(numbers, np.array([item is not None and item == item for item in items]))
    if kinds <= {list, tuple}:
        offsets = number_array(np.cumsum([0, *map(len, items)], dtype=np.int32))
        return pa.ListArray.from_arrays(offsets, array_of(list(chain.from_iterable(items))))
    return pa.array(values, from_pandas=True)


def numbers_of(array: pa.Array) -> NDArray:
    """In their own type; but whole numbers with nulls become floats, for each null becomes NaN."""
    if not array.null_count:
        return np.from_dlpack(array)
    numbers = np.from_dlpack(pa.Array.from_buffers(array.type, len(array), [None, array.buffers()[1]], 0, array.offset))
    return np.where(flags_of(array.is_valid()), numbers, np.nan)


def flags_of(array: pa.BooleanArray) -> NDArray[np.bool_]:
    """The truth values of an array without nulls."""
    return numbers_of(array.cast(pa.uint8())).astype(bool)


def bits(flags: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
