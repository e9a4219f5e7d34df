"""Who was analysed: the flow from file to cohort, and the cohorts' make-up."""

from collections.abc import Iterator

from panelhouse.report import wording as say
from panelhouse.report.exhibits import Cell, Column, Exhibit, Listing
from panelhouse.report.outcome_words import GROUP
from panelhouse.report.scope import Scope, among, in_order
from panelhouse.report.sections import attributes, flow
from panelhouse.telling.phrases import counted

_MOST_LABELS = 8


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    order = in_order("cohort", scope.cohorts)
    yield from flow.exhibits(scope)
    yield Listing(
        "The cohorts",
        "Included samples by class. Age, and any time or number that is the outcome, is the median with the range.",
        f"""select cohort, scale, n_candidates, {GROUP} as class,
  if(count(outcome_value) = 0, list_sort(list(distinct label)), []) as labels,
  median(time) as time, min(time) as time_low, max(time) as time_high,
  median(outcome_value) as number, min(outcome_value) as number_low, max(outcome_value) as number_high,
  count(*) as n_samples, median(age) as age, min(age) as age_low, max(age) as age_high,
  avg((sex = 'female')::integer) as share_female
from samples join cohort_summaries using (cohort)
where {among("cohort", scope.cohorts)} and exclusion_reason is null
group by cohort, scale, n_candidates, class, is_case
order by {order}, is_case desc, class""",
        columns=[
            say.COHORT,
            Column("Features", lambda row: say.count(row["n_candidates"]), "key"),
            Column("Scale", say.scale, "key"),
            Column("Class", lambda row: Cell(row["class"], _labels(row["labels"])), "text"),
            say.number_column("Samples", "n_samples", ","),
            say.interval_column("Time", "time", "time"),
            say.interval_column("Outcome", "number", "number"),
            say.interval_column("Age", "age", "age", ".3g"),
            say.number_column("Female", "share_female", ".0%"),
        ],
    )
    yield from attributes.exhibits(scope)


def _labels(labels: list[str]) -> str:
    """So many that they name samples are only counted."""
    return ", ".join(labels) if len(labels) <= _MOST_LABELS else counted(len(labels), "label")
