"""Calibration and subgroups, worked out from the stored predictions of the nested and transferred estimates."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from panelhouse.analysis.arrays import Bools, is_numeric
from panelhouse.analysis.metrics.appraisal import Ranged, among, summarise_calibration
from panelhouse.analysis.metrics.results import Predictions
from panelhouse.analysis.metrics.two_classes import measure
from panelhouse.analysis.quality.attributes import typed
from panelhouse.analysis.vocabulary import Metric, Protocol
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Column, Exhibit, Listing, Row, Rows, grouped
from panelhouse.report.scope import Scope, in_order, literal, these
from panelhouse.report.sections.attributes import attributes_query

CALIBRATION = "Calibration"
SUBGROUPS = "Subgroups"
METHODS = (
    "Calibration was measured by logistic regression on the predicted log odds (Cox 1958) and by the Brier score "
    "(Brier 1950), with sandwich errors by subject. Net benefit followed Vickers and Elkin (2006)."
)

_MOST_LEVELS = 12
_MOST_TABLES = 6
_SHOWN = (Metric.AUC, Metric.SENSITIVITY, Metric.SPECIFICITY)


def appraised(scope: Scope) -> Rows:
    """Those of two classes."""
    return [row for row in scope.main(Protocol.NESTED, Protocol.TRANSFER) if row["true_positives"] is not None]


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    estimates = appraised(scope)
    yield Listing(
        CALIBRATION,
        "With 95% intervals, which take the models as given. A slope below 1 means that the probabilities are too "
        "extreme; classes that do not overlap have none. An intercept above 0 means that they are too low on average, "
        "as where cases are commoner than in training. Chance is the Brier score of giving everyone the share of "
        "cases. The query gives the predictions that these are worked out from.",
        f"""{_predictions(scope, estimates)} and probability is not null
qualify count(distinct predictions.is_case) over (partition by run_id, estimate_id) = 2
order by {in_order("panel", scope.names)}, protocol, predictions.cohort, repeat, predictions.sample_id""",
        columns=[
            say.COHORT,
            Column("Protocol", say.protocol, "text"),
            say.interval_column("Slope", "slope", "slope", ".2f"),
            say.interval_column("Intercept", "intercept", "intercept", ".2f"),
            say.interval_column("Brier score", "brier", "brier", ".3f", ".2f"),
            say.number_column("Chance", "brier_of_chance", ".3f"),
            say.CAUTIONS,
        ],
        arrange=_calibrations,
        under="panel",
    )
    for index, estimate in enumerate(estimates):
        yield Listing(
            f"{SUBGROUPS}: {estimate['panel']} on {estimate['cohort']}, {say.protocol(estimate)}",
            "The same predictions at the same cut, divided, with 95% intervals. A number is divided at its median. "
            "Among many small groups some will differ by chance. The query gives the predictions.",
            f"{_predictions(scope, [estimate])}\norder by repeat, predictions.sample_id",
            columns=[
                say.text_column("By", "by", "key"),
                say.text_column("Group", "group"),
                Column("Cases / controls", lambda row: f"{row['n_cases']:,} / {row['n_controls']:,}"),
                say.interval_column("AUC", "auc", "auc", ".2f"),
                say.interval_column("Sensitivity", "sensitivity", "sensitivity", ".0%"),
                say.interval_column("Specificity", "specificity", "specificity", ".0%"),
                say.CAUTIONS,
            ],
            arrange=partial(_subgroups, scope.attributes),
            is_extra=index >= _MOST_TABLES,
        )


def _predictions(scope: Scope, estimates: Rows) -> str:
    """Where cohorts were pooled, a sample's id starts with its cohort's name."""
    named = "".join(
        f",\n  (select value from named where named.cohort = samples.cohort and named.sample_id = samples.sample_id"
        f" and key = {literal(key)}) as attribute_{number}"
        for number, key in enumerate(scope.attributes, 1)
    )
    first = f"with named as (\n{attributes_query(scope)}\n)\n" if named else ""
    return f"""{first}select panel, predictions.cohort, protocol, repeat, fold, predictions.sample_id,
  predictions.is_case, score, probability, predicted_case, {say.FLAGS},
  samples.cohort || ':' || subject as subject, sex, age,
  samples.cohort as own_cohort, batch_key, batch, stratum_key, samples.stratum{named}
from predictions
left join (
  select samples.*, batch_key, stratum_key, unnest([sample_id, cohort || ':' || sample_id]) as predicted_id
  from samples join ph_raw.cohort_definitions using (cohort)
) as samples on predicted_id = predictions.sample_id
  and (samples.cohort = predictions.cohort or predicted_id != samples.sample_id)
where {these(estimates)}"""


def _as_predictions(rows: Rows) -> Predictions:
    def column(name: str) -> Any:
        return np.array([row[name] for row in rows])

    subjects = [row["subject"] or row["sample_id"] for row in rows]
    return Predictions(
        **{name: column(name) for name in ("repeat", "fold", "sample_id", "is_case", "score", "predicted_case")},
        sample=np.unique(column("sample_id"), return_inverse=True)[1],
        subject=np.unique(subjects, return_inverse=True)[1],
        probability=None if rows[0]["probability"] is None else column("probability"),
    )


def _ranged(name: str, found: Ranged | None) -> Row:
    values = (None, None, None) if found is None or np.isnan(found[0]) else found
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def _calibrations(rows: Rows) -> Rows:
    lines = []
    for own in grouped(rows, "panel", "cohort", "protocol").values():
        found = summarise_calibration(_as_predictions(own))
        if found:
            fitted = _ranged("slope", found.slope) | _ranged("intercept", found.intercept)
            scores = _ranged("brier", found.brier_score) | {"brier_of_chance": found.brier_of_chance}
            lines.append(own[0] | fitted | scores)
    return lines


def _subgroups(attributes: Sequence[str], rows: Rows) -> Rows:
    predictions, protocol = _as_predictions(rows), Protocol(rows[0]["protocol"])
    sites = {"own_cohort": "cohort", "batch": rows[0]["batch_key"], "stratum": rows[0]["stratum_key"]}
    named = {f"attribute_{number}": key for number, key in enumerate(attributes, 1)}
    divisions = [("", {"all": np.ones(len(rows), dtype=bool)})]
    for name, heading in ({"sex": "sex", "age": "age"} | sites | named).items():
        groups = _divided([row[name] for row in rows], predictions, are_categories=name in sites)
        is_new = not any(_are_same(groups, earlier) for _, earlier in divisions)
        if is_new and 1 < len(groups) <= _MOST_LEVELS:
            divisions.append((heading or name, groups))
    lines = []
    for heading, groups in divisions:
        for group, is_member in groups.items():
            own = among(predictions, is_member)
            metrics = measure(own, protocol).metrics
            n_cases, n_controls = (len(set(own.sample[own.is_case == side])) for side in (True, False))
            line = rows[0] | {"by": heading, "group": group, "n_cases": n_cases, "n_controls": n_controls}
            for metric in _SHOWN:
                line |= _ranged(metric.value, metrics.with_interval(metric))
            lines.append(line)
    return lines


def _divided(cells: list[object], predictions: Predictions, *, are_categories: bool) -> dict[str, Bools]:
    _, first = np.unique(predictions.sample, return_index=True)
    texts = np.array(["" if cells[row] is None else str(cells[row]) for row in first])
    values = texts if are_categories else typed(texts, is_technical=False)
    if is_numeric(values) and np.isfinite(values).any():
        median = np.nanmedian(values)
        groups = {f"up to {median:g}": values <= median, f"over {median:g}": values > median}
    else:
        groups = {level: values == level for level in sorted(set(values.tolist()) - {""})}
    return {name: is_member[predictions.sample] for name, is_member in groups.items() if is_member.any()}


def _are_same(groups: dict[str, Bools], others: dict[str, Bools]) -> bool:
    return {each.tobytes() for each in groups.values()} == {each.tobytes() for each in others.values()}
