"""Arrow arrays made from buffers, because `pyarrow.array` imports pandas, which is slower than most loads."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def text_array(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def number_array(numbers: NDArray, is_known: NDArray[np.bool_] | None = None) -> pa.Array:
    """The contiguous numbers or truth values, flattened, with nulls where they are not known."""
    data = _bits(numbers) if numbers.dtype == bool else pa.py_buffer(numbers)
    validity = None if is_known is None else _bits(is_known)
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), numbers.size, [validity, data])


def _bits(flags: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
