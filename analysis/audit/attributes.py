"""Which sample attributes could confound a label, as opposed to restating it or following from it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Texts, is_numeric
from panelhouse.analysis.cohort import Cohort

_TECHNICAL = re.compile(
    r"batch|flow ?cell|sentrix|hybridi[sz]|\b(scan\w*|plates?|site|cent(er|re)|lab(oratory)?|hospital|clinic|"
    r"institut\w*|(bio|brain )?bank|run|lane|(bead)?chip|slide|array|operator|technician|instrument|platform|"
    r"sequencer|lot|kit|cohort|study|dataset|rin|rna integrity|pmi|post ?mortem|storage|date|"
    r"(collection|sampling|processing|extraction) (day|month|year)|(injection|acquisition) order)\b"
)
_CLINICAL = re.compile(
    r"birth|death|diagnos|onset|relapse|recurren|progress|follow|surviv|disease|tumou?r|cancer|biopsy|anatom|"
    r"metasta|lesion|primary|body|tissue|treat|therap|\b(arm|dob|status)\b|(study|cohort) group"
)
_CLASS_WORDS = re.compile(r"\b(case|control|ctrl|healthy|normal|patient|disease|tumou?r)s?\b", re.IGNORECASE)
_DEMOGRAPHIC = {"age": re.compile(r"\bage\b"), "sex": re.compile(r"\b(sex|gender)\b")}
_UNKNOWN = ("", "na", "n/a", "nan", "none", "null", "unk", "unknown", "-", "--", "?")
_TIME_OF_DAY = re.compile(r"[ T]+\d{1,2}:\d\d.*$", re.IGNORECASE)
_DATE_FORMATS = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%m/%d/%y",
    "%d/%m/%y",
    "%b %d %Y",
)


@dataclass(frozen=True)
class Attribute:
    """A sample attribute as categories, as numbers or, like a date, as both."""

    name: str
    is_known: Bools
    levels: Texts | None = None
    numbers: Floats | None = None
    is_declared: bool = True


def possible_confounders(cohort: Cohort, candidates: Mapping[str, Texts]) -> list[Attribute]:
    """The cohort's covariates, batch and stratum, then the candidates that look technical or demographic."""
    everyone = np.ones(len(cohort), dtype=bool)
    attributes = [
        Attribute(name, everyone, numbers=column.astype(float))
        if is_numeric(column)
        else Attribute(name, everyone, levels=column.astype(str))
        for name, column in cohort.covariates.items()
    ]
    remaining = {key: np.asarray(column, dtype=str) for key, column in candidates.items()}
    strata = None if np.array_equal(np.asarray(cohort.strata), np.asarray(cohort.batches)) else cohort.strata
    for role, column in (("batch", cohort.batches), ("stratum", strata)):
        if column is not None:
            key = next((key for key, other in remaining.items() if np.array_equal(other, column)), role)
            remaining.pop(key, None)
            attributes.append(_parse(role if key == role else f"{role} ({key})", column, is_declared=True))
    for key, column in remaining.items():
        if key not in cohort.covariates and _could_confound(key, column, cohort):
            attributes.append(_parse(key, column, is_declared=False))
    return attributes


def undeclared(cohort: Cohort, candidates: Mapping[str, Texts]) -> dict[str, Texts]:
    """The candidates that could confound, and that the model of the covariates alone does not have."""
    known = [pattern for name, pattern in _DEMOGRAPHIC.items() if name in cohort.background]
    return {
        attribute.name: candidates[attribute.name]
        for attribute in possible_confounders(cohort, candidates)
        if not attribute.is_declared and not any(pattern.search(_words(attribute.name)) for pattern in known)
    }


def as_attribute(name: str, column: Texts | Floats, *, is_declared: bool) -> Attribute:
    """Of a measure, or of texts that may be numbers or dates."""
    if is_numeric(column):
        return Attribute(name, np.isfinite(column), numbers=column.astype(float), is_declared=is_declared)
    return _parse(name, column.astype(str), is_declared=is_declared)


def _words(key: str) -> str:
    return re.sub(r"[\W\d_]+", " ", key.lower())


def _could_confound(key: str, column: Texts, cohort: Cohort) -> bool:
    words = _words(key)
    levels = np.unique(column).tolist()
    if _CLINICAL.search(words) or any(_CLASS_WORDS.search(level.replace("_", " ")) for level in levels):
        return False
    for covariate, pattern in _DEMOGRAPHIC.items():
        if pattern.search(words):
            return covariate not in cohort.covariates
    known = [_TIME_OF_DAY.sub("", level) for level in levels if level.lower() not in _UNKNOWN]
    return bool(_TECHNICAL.search(words) or _days(known))


def _parse(name: str, column: Texts, *, is_declared: bool) -> Attribute:
    texts = np.array([_TIME_OF_DAY.sub("", str(value).strip()).lower() for value in column], dtype=str)
    is_known = ~np.isin(texts, _UNKNOWN)
    levels, codes = np.unique(texts[is_known], return_inverse=True)
    numbers = np.full(len(texts), np.nan)
    days = _days(levels.tolist())
    if days:
        numbers[is_known] = np.array(days)[codes]
        return Attribute(name, is_known, texts, numbers, is_declared)
    # A few distinct numbers are names of batches; many are a measurement or a running order.
    if len(levels) > max(8, is_known.sum() / 4):
        with suppress(ValueError):
            numbers[is_known] = levels.astype(float)[codes]
            return Attribute(name, is_known, None, numbers, is_declared)
    return Attribute(name, is_known, texts, None, is_declared)


def _days(texts: list[str]) -> list[int]:
    """Day numbers under the first format that reads every text; empty if none does."""
    for date_format in _DATE_FORMATS:
        with suppress(ValueError):
            return [datetime.strptime(text, date_format).toordinal() for text in texts]
    return []
