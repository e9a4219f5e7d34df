"""The nested and transferred estimates by sex, age, site and the attributes that the user names."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panelhouse.analysis.arrays import Bools, is_numeric
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.metrics import numbers, several_classes, survival, two_classes
from panelhouse.analysis.metrics.results import Measures, PredictionRows
from panelhouse.analysis.vocabulary import Metric, OutcomeKind, Protocol
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Column, Exhibit, Listing, Row, Rows
from panelhouse.report.predictions import appraised, as_predictions, classes_of, predictions_query, ranged
from panelhouse.report.scope import Scope, literal
from panelhouse.report.sections.attributes import attributes_query, read_attribute

TITLE = "Subgroups"

_MOST_LEVELS = 12
_MOST_TABLES = 6
_SITES = ("batch", "stratum")
_SHOWN = {
    OutcomeKind.TWO_CLASSES: ("Cases / controls", (Metric.AUC, Metric.SENSITIVITY, Metric.SPECIFICITY)),
    OutcomeKind.TIME_TO_EVENT: ("Events / censored", (Metric.C_INDEX, Metric.AUC, Metric.HAZARD_RATIO)),
    OutcomeKind.NUMBER: ("Samples", (Metric.R2, Metric.MAE, Metric.CORRELATION)),
    OutcomeKind.SEVERAL_CLASSES: ("Samples", (Metric.AUC, Metric.BALANCED_ACCURACY)),
}


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    for index, estimate in enumerate(appraised(scope)):
        counted, metrics = _SHOWN[estimate["outcome"]]
        query = predictions_query([estimate], _facts(scope))
        yield Listing(
            f"{TITLE}: {estimate['panel']} on {estimate['cohort']}, {say.protocol(estimate)}",
            "The same predictions, divided, with 95% intervals. A number is divided at its median. Among many small "
            "groups some will differ by chance. The query gives the predictions.",
            query,
            columns=[
                say.text_column("By", "by", "key"),
                say.text_column("Group", "group"),
                Column(counted, lambda row: row["counted"]),
                *map(say.metric_column, metrics),
                say.CAUTIONS,
            ],
            work_out=partial(_lines, scope, estimate, query),
            is_extra=index >= _MOST_TABLES,
        )


def _facts(scope: Scope) -> str:
    """An unknown category is an empty text."""
    named = "".join(
        f",\n  coalesce((select value from ({attributes_query(scope)}) as named where key = {literal(key)}\n"
        f"    and named.cohort = samples.cohort and named.sample_id = samples.sample_id), '') as attribute_{number}"
        for number, key in enumerate(scope.attributes, 1)
    )
    return f""",
  coalesce(sex, '') as sex, coalesce(age, 'nan') as age, coalesce(samples.cohort, '') as cohort,
  coalesce(batch, '') as batch, coalesce(samples.stratum, '') as stratum{named}"""


def _lines(scope: Scope, estimate: Row, query: str) -> Rows:
    """None where nothing divides the samples."""
    columns = scope.columns(query)
    predictions, measure = as_predictions(columns), _measurer(scope, estimate)
    once = np.unique(predictions.sample, return_index=True)[1]
    facts = [(name, columns[name][once]) for name in ("sex", "age", "cohort")]
    facts += [(scope.key_of(columns["cohort"][0], f"{name}_key", name), columns[name][once]) for name in _SITES]
    facts += [(key, read_attribute(columns[f"attribute_{n}"][once])) for n, key in enumerate(scope.attributes, 1)]
    divisions = [("", {"all": np.ones(len(once), dtype=bool)})]
    for heading, values in facts:
        groups = _divided(values)
        if len(groups) > 1 and not any(_are_same(groups, earlier) for _, earlier in divisions):
            divisions.append((heading, groups))
    if len(divisions) == 1:
        return []
    return [
        estimate | {"by": heading, "group": group} | _measured(predictions.among(is_in[predictions.sample]), measure)
        for heading, groups in divisions
        for group, is_in in groups.items()
    ]


def _measurer(scope: Scope, estimate: Row) -> Callable[[PredictionRows], Measures]:
    protocol = Protocol(estimate["protocol"])
    match estimate["outcome"]:
        case OutcomeKind.TWO_CLASSES:
            return partial(two_classes.without_confusion, protocol=protocol)
        case OutcomeKind.TIME_TO_EVENT:
            return partial(survival.measure, protocol=protocol, horizon=estimate["horizon"])
        case OutcomeKind.NUMBER:
            return partial(numbers.measure, protocol=protocol)
    return partial(several_classes.measure, protocol=protocol, classes=classes_of(scope, estimate))


def _measured(own: PredictionRows, measure: Callable[[PredictionRows], Measures]) -> Row:
    """A group that is too small or too uniform to measure has only its count."""
    samples = [own.sample[own.is_case], own.sample[~own.is_case]] if len(own.is_case) else [own.sample]
    line: Row = {"counted": " / ".join(f"{len(np.unique(each)):,}" for each in samples)}
    for name in Metric:
        line |= ranged(name, None)
    with suppress(AnalysisError):
        metrics = measure(own).metrics
        for name in Metric:
            line |= ranged(name, metrics.with_interval(name))
    return line


def _divided(values: NDArray[Any]) -> dict[str, Bools]:
    if not is_numeric(values):
        levels = sorted(set(values.tolist()) - {""})
        return {level: values == level for level in levels} if len(levels) <= _MOST_LEVELS else {}
    if np.isnan(values).all():
        return {}
    median = np.nanmedian(values)
    halves = {f"up to {median:g}": values <= median, f"over {median:g}": values > median}
    return {name: is_in for name, is_in in halves.items() if is_in.any()}


def _are_same(groups: dict[str, Bools], others: dict[str, Bools]) -> bool:
    return {each.tobytes() for each in groups.values()} == {each.tobytes() for each in others.values()}
