"""Attributes as `qc` shows them: as numbers or as categories."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panelhouse.analysis.arrays import Floats, Texts
from panelhouse.analysis.audit.attributes import as_attribute
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.notes import Note
from panelhouse.analysis.quality.components import explained

_MOST_CODES = 8
_SAMPLES_PER_LEVEL = 3
_INSEPARABLE = 0.8


@dataclass(frozen=True)
class Inseparable(Note):
    """A technical attribute that stands out, and that all but spells out the outcome."""

    attribute: str


def typed(texts: Texts, *, is_technical: bool, reads_dates: bool = True) -> Floats | Texts:
    """A few distinct numbers are codes, and so are the numbers and dates of plates and runs that have several samples.

    A date becomes a day's number. Spellings that differ only in letter case become the first of them.
    """
    read = as_attribute("", texts, is_declared=False)
    spellings: dict[str, str] = {}
    levels = np.array([spellings.setdefault(text.strip().lower(), text.strip()) for text in texts.tolist()])
    levels[~read.is_known] = ""
    n_levels = len(set(levels[read.is_known]))
    is_repeated = n_levels * _SAMPLES_PER_LEVEL <= read.is_known.sum()
    if is_repeated and (is_technical or n_levels <= _MOST_CODES):
        return levels
    is_date = read.numbers is not None and read.levels is not None
    if is_date and not reads_dates:
        return levels
    if read.numbers is not None:
        return np.where(np.isfinite(read.numbers), read.numbers, np.nan)
    with suppress(ValueError):
        return np.array([float(text.replace(",", ".") or "nan") for text in levels.tolist()])
    return levels


def is_inseparable(cohort: Cohort, column: NDArray[Any]) -> bool:
    """Whether the attribute explains most of who is in which group of the outcome."""
    groups = cohort.outcome.groups
    fit = explained((groups[:, None] == np.unique(groups)).astype(float), column)
    return fit is not None and bool(fit.shares.min() > _INSEPARABLE)
