"""The cohort table of the attributes that the user names."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from panelhouse.analysis.arrays import Floats, Texts, is_numeric
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Cell, Column, Exhibit, Listing, Row, Rows, grouped
from panelhouse.report.outcome_words import GROUP
from panelhouse.report.scope import Scope, among, in_order

TITLE = "Attributes"
_MOST_LEVELS = 12


def attributes_query(scope: Scope) -> str:
    """Each sample's value of each named attribute, after its cohort's overrides."""
    return f"""select cohort, sample_id, key, coalesce(overrides.value, loaded.value) as value
from (select cohort, sample_id, key, value from cohort_summaries join sample_attributes using (dataset)) as loaded
full join ph_raw.cohort_overrides as overrides using (cohort, sample_id, key)
where {among("key", scope.attributes)}"""


def read_attribute(cells: Iterable[str | None]) -> Floats | Texts:
    """As numbers or as categories, as `qc` reads it."""
    from panelhouse.analysis.quality.attributes import typed

    return typed(np.array([cell or "" for cell in cells]), is_technical=False, reads_dates=False)


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    if not scope.attributes:
        return
    query = f"""with named as (
{attributes_query(scope)}
)
select cohort, key, {GROUP} as class_name, value
from samples join (select distinct cohort, key from named) using (cohort)
left join named using (cohort, sample_id, key)
where exclusion_reason is null and {among("cohort", scope.cohorts)}
order by {in_order("cohort", scope.cohorts)}, {in_order("key", scope.attributes)}, class_name, sample_position"""
    classes = grouped(scope.rows(query), "class_name")
    yield Listing(
        TITLE,
        "Of the included samples. A number is the median with the quartiles, and a category is counted.",
        query,
        columns=[
            say.text_column("Attribute", "key", "key"),
            say.text_column("", "level"),
            *(Column(name, partial(_cell, name), "ranged") for name in sorted(classes)),
        ],
        arrange=_summaries,
        under="cohort",
    )


def _cell(class_name: str, row: Row) -> Cell:
    return row["cells"].get(class_name) or Cell("")


def _summaries(rows: Rows) -> Rows:
    from panelhouse.analysis.quality.components import known

    lines = []
    for (cohort, key), own in grouped(rows, "cohort", "key").items():
        values = read_attribute(row["value"] for row in own)
        classes = np.array([row["class_name"] for row in own])
        by_class = {name: values[classes == name] for name in dict.fromkeys(classes.tolist())}
        cells: dict[str, dict[str, Cell]] = {}
        if is_numeric(values):
            cells["median"] = {name: _quartiles(each[known(each)]) for name, each in by_class.items()}
        else:
            levels, counts = np.unique(values[known(values)], return_counts=True)
            commonest = sorted(levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]].tolist())
            for level in commonest:
                cells[level] = {name: _counted(each == level) for name, each in by_class.items()}
            if len(levels) > _MOST_LEVELS:
                cells["(others)"] = {
                    name: _counted(~np.isin(each, [*commonest, ""])) for name, each in by_class.items()
                }
        if not known(values).all():
            cells["(missing)"] = {name: _counted(~known(each)) for name, each in by_class.items()}
        lines += [{"cohort": cohort, "key": key, "level": level, "cells": each} for level, each in cells.items()]
    return lines


def _quartiles(values: np.ndarray) -> Cell:
    if not len(values):
        return Cell(say.NOTHING)
    low, median, high = np.percentile(values, [25, 50, 75])
    return say.with_range(median, low, high)


def _counted(is_counted: np.ndarray) -> Cell:
    return Cell(f"{is_counted.sum():,}", f"{is_counted.mean():.0%}")
