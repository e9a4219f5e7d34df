"""Numbers such as -999, which people write in place of a measurement."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

_SHORT = (-9.0, -77.0, -88.0, -99.0, -99.9)
_LONG = (-666.0, -777.0, -888.0, -999.0, -999.9, -999.99, -7777.0, -8888.0, -9999.0, -99999.0, -999999.0)
_HIGH = (9999.0, 99999.0, 999999.0)


def find_codes(values: NDArray[np.float64]) -> list[float]:
    """The usual codes that occur among `values` and stand apart from the rest, as no measurement would."""
    codes = []
    low = values[values < _SHORT[0] / 2]
    is_code = np.isin(low, (*_SHORT, *_LONG))
    others = low[~is_code & np.isfinite(low)]
    for code in np.unique(low[is_code]).tolist():
        near = others[others < code / 2]
        # A signed measurement may well reach -999, but it is then exactly that no more often than any whole number.
        if not near.size or (code in _LONG and (low == code).sum() > (near % 1 == 0).sum()):
            codes.append(code)
    highest = float(np.fmax.reduce(values, axis=None, initial=-np.inf))
    if highest in _HIGH:
        high = values[values > highest / 2]
        if high.size > 1 and (high == highest).all():
            codes.append(highest)
    return codes


def number_in(text: str) -> float | None:
    """The finite number that a text is, if any."""
    try:
        number = float(text)
    except ValueError:
        return None
    return number if np.isfinite(number) else None


def coded_texts(texts: Iterable[str]) -> set[str]:
    """Those of an attribute's values that are negative codes."""
    numbers = {text: number for text in set(texts) if (number := number_in(text)) is not None}
    codes = [code for code in find_codes(np.array(list(numbers.values()))) if code < 0]
    return {text for text, number in numbers.items() if number in codes}


def unknown_note(key: str, gaps: set[str], count: int) -> str:
    return f"Samples whose '{key}' is {' or '.join(sorted(gaps))}, and so unknown: {count:,}."


def without_codes(values: NDArray[np.float64], codes: list[float], gap: float = np.nan) -> list[str]:
    """Put `gap` in place of each code, and say how often."""
    notes = []
    for code in codes:
        is_code = values == code
        values[is_code] = gap
        meaning = "gaps" if np.isnan(gap) else "gaps below detection"
        notes.append(f"Cells with the code {code:g} were loaded as {meaning}: {is_code.sum():,}.")
    return notes
