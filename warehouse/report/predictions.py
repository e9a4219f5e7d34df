"""Stored predictions, read as columns for what the report works out from them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panelhouse.analysis.metrics.results import NO_CALLS, PredictionRows
from panelhouse.analysis.vocabulary import OutcomeKind, Protocol
from panelhouse.report.exhibits import Row, Rows
from panelhouse.report.scope import Scope, these

_ANSWERS: dict[str, tuple[str, ...]] = {
    OutcomeKind.TWO_CLASSES: ("is_case", "predicted_case", "probability"),
    OutcomeKind.TIME_TO_EVENT: ("is_case", "time", "predicted_group", "probability"),
    OutcomeKind.NUMBER: ("outcome_value", "training_mean"),
    OutcomeKind.SEVERAL_CLASSES: ("class_name", "predicted_group", "class_probabilities"),
}
_DETAILS = ("time", "outcome_value", "training_mean", "class_name", "predicted_group")


def appraised(scope: Scope) -> Rows:
    """The estimates whose predictions say what to expect of new samples."""
    return scope.main(Protocol.NESTED, Protocol.TRANSFER, of_any_outcome=True)


def predictions_query(estimates: Rows, facts: str = "") -> str:
    """Of one kind of outcome. `facts` are further columns, of `samples` and their cohort.

    Where cohorts were pooled, a sample's id starts with its cohort's name. Repeats of a specimen are one subject.
    """
    answers = ", ".join(f"predictions.{name}" for name in _ANSWERS[estimates[0]["outcome"]])
    return f"""with twins as (
  select cohort, sample_id, min(first_id) as first_id
  from (select cohort, unnest([sample_id, other_sample_id]) as sample_id, least(sample_id, other_sample_id) as first_id
        from sample_matches where cohort = other_cohort)
  group by all
), people as (
  select samples.*, unnest([samples.sample_id, samples.cohort || ':' || samples.sample_id]) as predicted_id,
    samples.cohort || ':' || coalesce(firsts.subject, first_id, samples.subject, samples.sample_id) as person
  from samples left join twins using (cohort, sample_id)
  left join samples as firsts on firsts.cohort = samples.cohort and firsts.sample_id = first_id
)
select run_id, estimate_id, repeat, fold, predictions.sample_id,
  dense_rank() over (order by predictions.sample_id) - 1 as sample,
  dense_rank() over (order by coalesce(person, predictions.sample_id)) - 1 as subject,
  score, {answers}{facts}
from predictions
left join people as samples on predicted_id = predictions.sample_id
  and (samples.cohort = predictions.cohort or predicted_id != samples.sample_id)
where {these(estimates)}
order by run_id, estimate_id, repeat, sample"""


def as_predictions(columns: Mapping[str, NDArray[Any]]) -> PredictionRows:
    """Several classes get their log probabilities as scores, which differ from the model's by a constant in a row."""
    score, probability = columns["score"], columns.get("probability")
    if "class_probabilities" in columns:
        score = np.log(np.maximum(np.array(columns["class_probabilities"].tolist()), 1e-300))
    return PredictionRows(
        **{name: columns[name].astype(np.intp) for name in ("repeat", "fold", "sample", "subject")},
        sample_id=columns["sample_id"],
        is_case=columns.get("is_case", NO_CALLS),
        score=score,
        predicted_case=columns.get("predicted_case", NO_CALLS),
        probability=None if np.ma.is_masked(probability) else probability,
        details={name: _plain(columns[name]) for name in _DETAILS if name in columns},
    )


def classes_of(scope: Scope, estimate: Row) -> list[str]:
    """In the order of the columns of its scores."""
    query = f"select distinct class_name from class_confusions where {these([estimate])}"
    return sorted(row["class_name"] for row in scope.rows(query))


def ranged(name: str, found: tuple[float, float, float] | None) -> Row:
    """A value and its limits as three cells of a row."""
    values = (None, None, None) if found is None or np.isnan(found[0]) else found
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def _plain(column: NDArray[Any]) -> NDArray[Any]:
    return column.astype(str) if column.dtype == object else column
