"""Arrow arrays to and from buffers, because pyarrow's conversions import pandas, which is slower than most loads."""

from collections.abc import Sequence
from typing import cast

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
