"""Numbers, protocols and cautions as the report writes them."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from panelhouse.analysis import errors
from panelhouse.analysis.vocabulary import Metric, OwnClassifier, Protocol
from panelhouse.report.exhibits import Cell, Column, Row, Rows
from panelhouse.report.outcome_words import METRICS

NOTHING = "\N{EN DASH}"

# From the root of a path to its last separator. A folder's name may have a space, but not a clause's end.
_FOLDERS = re.compile(r"""(?<![^\s'"(])(?:[A-Za-z]:)?[/\\](?:(?:(?![.,:;] )[^/\\])+[/\\])+""")


class Mark(NamedTuple):
    sign: str
    word: str
    meaning: str


MARKS = {
    "is_optimistic": Mark("†", "optimistic", "these samples helped to choose the panel, or it is the best of several"),
    "is_confounded": Mark(
        "‡", "confounded", "facts such as age or plate predict the outcome, so this is no evidence for the panel"
    ),
    "is_uncalibrated": Mark(
        "§", "uncalibrated", "levels have shifted since training, so cuts and predicted levels do not hold"
    ),
    "is_stale": Mark("¶", "stale", "an input has changed since this was computed"),
}
FLAGS = ", ".join(MARKS)

PROTOCOLS = {
    Protocol.SEARCH: "search score",
    Protocol.LOOCV: "leave-one-out",
    Protocol.HOLDOUT: "random splits",
    Protocol.KFOLD: "k-fold",
    Protocol.NESTED: "nested",
    Protocol.TRANSFER: "frozen transfer",
    Protocol.TRANSFER_ALIGNED: "aligned transfer",
    Protocol.NEXT_COHORT: "next cohort",
}


_WITH_COVARIATES = {OwnClassifier.COVARIATES: "covariates alone", OwnClassifier.COMBINED: "covariates and panel"}
_FORMS: dict[Metric, tuple[str, ...]] = {
    Metric.AUC: (".3f", ".2f"),
    Metric.C_INDEX: (".3f", ".2f"),
    Metric.R2: (".2f",),
    Metric.CORRELATION: (".2f",),
    Metric.HAZARD_RATIO: (".2f",),
    Metric.MAE: (),
}


def marks_of(rows: Rows) -> list[Mark]:
    return [mark for flag, mark in MARKS.items() if any(row.get(flag) for row in rows)]


def signs(*rows: Row) -> str:
    return "".join(mark.sign for mark in marks_of(rows))


def marked(text: str, *rows: Row) -> str:
    return f"{text} {signs(*rows)}".rstrip()


def number(value: float | None, form: str = ".2f") -> str:
    if value is None:
        return NOTHING
    without_negative_zero = f"z{form}" if "." in form else form
    return format(value, without_negative_zero).replace("-", "\N{MINUS SIGN}")


def count(value: float | None) -> str:
    """A count, or a mean of counts."""
    return number(value, ",.1f").removesuffix(".0")


def p_value(value: float | None) -> str:
    return "< 0.0001" if value is not None and value < 1e-4 else number(value, ".2g")


def interval(low: float | None, high: float | None, form: str = ".2f") -> str:
    return "" if low is None or high is None else f"{number(low, form)} to {number(high, form)}"


def with_range(value: float | None, low: float | None, high: float | None) -> Cell:
    """In whatever unit, to as many decimals as the width of the range calls for."""
    width = 0 if low is None or high is None else high - low
    if all(each is None or (4 * each) % 1 == 0 for each in (value, low, high)):  # quartiles of whole numbers
        form = ",.10g"
    elif 1e-5 < width < 1e9:
        n_digits = 3 if width >= 1 else 2
        form = f",.{max(0, n_digits - 1 - math.floor(math.log10(width)))}f"
    else:
        form = ".4g"
    return Cell(number(value, form), interval(low, high, form))


def were(noun: str, names: Sequence[str]) -> str:
    """The start of a sentence about one or several things."""
    return f"The {noun}s {joined(names)} were" if len(names) > 1 else f"The {noun} {names[0]} was"


def joined(names: Iterable[object], last_by: str = "and") -> str:
    """Each name once."""
    return errors.joined(dict.fromkeys(names), last_by)


def scale(row: Row) -> str:
    return str(row["scale"]).replace("none", "as loaded")


def without_folders(message: str) -> str:
    """The report is for others, who need not learn where the files lay."""
    return _FOLDERS.sub("", message)


def marker(row: Row, prefix: str = "") -> str:
    """A feature's id, after its gene where that says more."""
    feature, gene = row[f"{prefix}feature_id"], row[f"{prefix}gene_symbol"]
    return feature if not gene or gene.casefold() == feature.casefold() else f"{gene} ({feature})"


def short_marker(row: Row) -> str:
    """For an axis."""
    return marker(short_names(row))


def short_names(row: Row) -> Row:
    """Of several genes, or of a protein group's accessions, the first with the number of the others."""
    names = {}
    for name, separator in (("gene_symbol", ", "), ("feature_id", ";")):
        first, *others = (row[name] or "").split(separator)
        names[name] = f"{first} +{len(others)}" if others else first
    return names


def protocol(row: Row) -> str:
    return PROTOCOLS[row["protocol"]] + (f" ({row['alignment']})" if row.get("alignment") else "")


def leading_metric(row: Row) -> str:
    """In a cohort of one class there is no AUC, and the accuracy is that class's own rate."""
    if row.get("own_metric"):
        return METRICS[row["own_metric"]]
    if row["auc"] is not None:
        return "AUC"
    if row["n_cases"] == 0:
        return "Specificity"
    return "Sensitivity" if row["n_controls"] == 0 else "Accuracy"


def text_column(heading: str, name: str, kind: str = "text") -> Column:
    return Column(heading, lambda row: "" if row[name] is None else str(row[name]), kind)


def number_column(heading: str, name: str, form: str = ".2f") -> Column:
    return Column(heading, lambda row: number(row[name], form))


def p_column(heading: str, name: str) -> Column:
    return Column(heading, lambda row: p_value(row[name]))


def interval_column(heading: str, name: str, ends: str, form: str = "", form_of_ends: str = "") -> Column:
    """A value with the interval that the columns `<ends>_low` and `<ends>_high` hold."""

    def cell(row: Row) -> Cell:
        value, low, high = row[name], row[f"{ends}_low"], row[f"{ends}_high"]
        if not form:
            return with_range(value, low, high)
        return Cell(number(value, form), interval(low, high, form_of_ends or form))

    return Column(heading, cell, "ranged")


def metric_column(metric: Metric) -> Column:
    """From the three columns that `spread` gives it."""
    return interval_column(METRICS[metric], metric, metric, *_FORMS.get(metric, (".0%",)))


def model_column(estimates: Rows) -> Column:
    """The protocol and classifier. A model is called uncorrected only beside one that is corrected."""
    corrected = {(row["panel"], row["cohort"], row["protocol"]) for row in estimates if row["is_corrected"]}

    def cell(row: Row) -> Cell:
        is_variant = not row["is_corrected"] and (row["panel"], row["cohort"], row["protocol"]) in corrected
        own = f"{row['classifier']}, uncorrected" if is_variant else row["classifier"]
        return Cell(protocol(row), _WITH_COVARIATES.get(row["classifier"], own))

    return Column("Protocol", cell, "text")


PANEL = text_column("Panel", "panel", "key")
COHORT = text_column("Cohort", "cohort", "key")
CAUTIONS = Column("", signs, "marks")
