"""Cells left where they lie in a block of text, so that Arrow reads their numbers without a copy or a Python object."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from panelhouse.loaders.arrays import bits, number_array, text_array


class Spans:
    """Cell `i` is `data[starts[i]:ends[i]]`, and the cells are in order.

    Arrow sees one array over the same bytes: a cell, what lies between it and the next, a cell, and so on. After
    the last comes one more cell, which is empty.
    """

    def __init__(self, data: NDArray[np.uint8], starts: NDArray[np.intp], ends: NDArray[np.intp]) -> None:
        self.data, self.starts, self.ends = data, starts, ends
        offsets = np.empty(2 * len(ends) + 2, np.int64)
        offsets[0:-2:2] = starts
        offsets[1:-2:2] = ends
        offsets[-2:] = len(data)
        self._buffers = [pa.py_buffer(offsets), pa.py_buffer(data)]

    @classmethod
    def ending_at(cls, data: NDArray[np.uint8], ends: NDArray[np.intp]) -> Self:
        """Cells with one byte between them."""
        return cls(data, starts_after(ends), ends)

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        _, offsets, data = text_array(texts).buffers()
        bounds = np.frombuffer(offsets, np.int32, len(texts) + 1).astype(np.intp)
        return cls(np.frombuffer(data, np.uint8), bounds[:-1], bounds[1:])

    def __len__(self) -> int:
        return len(self.ends)

    def first(self, count: int) -> "Spans":
        return Spans(self.data, self.starts[:count], self.ends[:count])

    def numbers(self, is_wanted: NDArray[np.bool_]) -> NDArray[np.float64]:
        """The wanted cells as numbers, and NaN for the others. `pa.ArrowInvalid` if a wanted one is no number."""
        # What is null is not parsed.
        validity = bits(is_wanted.astype("<u2").view(np.bool_))
        texts = pa.Array.from_buffers(pa.large_string(), 2 * len(self), [validity, *self._buffers])
        parsed = texts.cast(pa.float64())
        numbers = np.frombuffer(parsed.buffers()[1], np.float64, len(parsed))[::2].copy()
        numbers[np.flatnonzero(~is_wanted)] = np.nan
        return numbers

    def bytes_at(self, positions: NDArray[np.intp]) -> pa.Array:
        cells = pa.Array.from_buffers(pa.large_binary(), 2 * len(self) + 1, [None, *self._buffers])
        return cells.take(number_array(2 * positions))

    def texts_at(self, positions: NDArray[np.intp]) -> pa.Array:
        """Of data that is known to be UTF-8."""
        return self.bytes_at(positions).view(pa.large_string())


def starts_after(ends: NDArray[np.intp]) -> NDArray[np.intp]:
    """Where cells or rows start, if each starts one byte after the end of the one before."""
    starts = np.zeros_like(ends)
    np.add(ends[:-1], 1, out=starts[1:])
    return starts
