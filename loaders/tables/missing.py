"""The words and numbers that stand for a gap in this one table: those of --missing, and the usual codes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.codes import coded_texts, find_codes, number_in, unknown_note, without_codes
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.cells import BELOW, MISSING, TEXT
from panelhouse.loaders.tables.globs import NONE, is_match, says_none
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.sheets import Facts

_LOW = "=low"
_CELLS_AT_ONCE = 1 << 17
# Where a code fills this much of a marker, the marker's worth depends on what the code means.
_TELLING_SHARE, _TELLING_CELLS = 0.1, 5


@dataclass(frozen=True)
class Missing:
    """For each word or number, whether it is below detection. With `finds_codes`, -999 and its kin are gaps too."""

    words: dict[str, bool]
    numbers: dict[float, bool]
    finds_codes: bool

    @classmethod
    def of(cls, codes: Sequence[str]) -> Self:
        words, numbers = {}, {}
        for given in codes:
            code = given.removesuffix(_LOW)
            if (number := number_in(code)) is not None:
                numbers[number] = code != given
            elif code.lower() != NONE:
                words[code] = code != given
        return cls(words, numbers, not says_none(codes))

    def mark_words(self, grid: Grid) -> None:
        """Make gaps of the cells that hold one of the words. `grid` is not transposed."""
        if not self.words:
            return
        kind_of = cache(self._kind_of)
        step = 1 + _CELLS_AT_ONCE // max(1, grid.shape[1])
        for start in range(0, grid.shape[0], step):
            some = grid.part(slice(start, start + step))
            is_word = _are_words(some.kinds)
            some = some.part(np.flatnonzero(is_word.any(axis=1)), np.flatnonzero(is_word.any(axis=0)))
            texts = some.text_rows()
            for row, column in np.argwhere(_are_words(some.kinds)).tolist():
                if kind := kind_of(texts[row][column]):
                    grid.cells.kinds[some.rows[row], some.columns[column]] = kind

    def in_values(self, matrix: Matrix, *, ask: bool) -> Matrix:
        """The matrix with gaps in place of numeric codes."""
        notes = []
        for number, is_low in self.numbers.items():
            notes += without_codes(matrix.values, [number], -np.inf if is_low else np.nan)
        codes = find_codes(matrix.values) if self.finds_codes else []
        for code in codes if ask else ():
            _ask_if_telling(matrix, code)
        return matrix.noting(*notes, *without_codes(matrix.values, codes))

    def in_facts(self, matrix: Matrix) -> Matrix:
        """The matrix without attribute values that are words for a gap, or negative codes."""
        given = [code for code in self.numbers if code < -1]
        facts: Facts = {}
        notes = []
        for key, values in matrix.facts.items():
            texts = set(values.values())
            gaps = {text for text in texts if number_in(text) in given or self._kind_of(text) == MISSING}
            gaps |= coded_texts(texts) if self.finds_codes else set()
            facts[key] = {id_: text for id_, text in values.items() if text not in gaps}
            if gaps:
                notes.append(unknown_note(key, gaps, len(values) - len(facts[key])))
        return replace(matrix, facts=facts).noting(*notes)

    def _kind_of(self, text: str) -> int | None:
        return next((BELOW if low else MISSING for word, low in self.words.items() if is_match(text, word)), None)


def _are_words(kinds: NDArray[np.uint8]) -> NDArray[np.bool_]:
    return (kinds == TEXT) | (kinds == BELOW) | (kinds == MISSING)


def _ask_if_telling(matrix: Matrix, code: float) -> None:
    counts = (matrix.values == code).sum(axis=1)
    worst = int(counts.argmax())
    if counts[worst] >= max(_TELLING_CELLS, _TELLING_SHARE * len(matrix.sample_ids)):
        raise LoadError(
            f"{matrix.annotation.name} has {code:g} in {counts[worst]:,} of the {len(matrix.sample_ids):,} values of "
            f"'{matrix.feature_ids[worst]}', which looks like a code. Give --missing {code:g} if it means not "
            f"measured, --missing {code:g}{_LOW} if it means below detection, or --missing none if it is a value."
        )
