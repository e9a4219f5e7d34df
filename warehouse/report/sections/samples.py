"""Who was analysed: the flow from file to cohort, and the cohorts' make-up."""

from collections.abc import Iterator

from panelhouse.report import wording as say
from panelhouse.report.exhibits import Cell, Column, Exhibit, Listing
from panelhouse.report.outcome_words import GROUP
from panelhouse.report.scope import Scope, among, in_order
from panelhouse.report.sections import attributes, flow


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    order = in_order("cohort", scope.cohorts)
    yield from flow.exhibits(scope)
    yield Listing(
        "The cohorts",
        "Included samples by class. Age, where it is known, is the median with the range.",
        f"""select cohort, scale, n_candidates, {GROUP} as class,
  coalesce(min(outcome_value) || ' to ' || max(outcome_value), string_agg(distinct label, ', ' order by label))
    as labels,
  count(*) as n_samples, median(age) as age, min(age) as age_low, max(age) as age_high,
  avg((sex = 'female')::integer) as share_female
from samples join cohort_summaries using (cohort)
where {among("cohort", scope.cohorts)} and exclusion_reason is null
group by cohort, scale, n_candidates, class, is_case
order by {order}, is_case desc, class""",
        columns=[
            say.COHORT,
            Column("Features", lambda row: say.count(row["n_candidates"]), "key"),
            Column("Scale", lambda row: row["scale"].replace("none", "as loaded"), "key"),
            Column("Class", lambda row: Cell(row["class"], row["labels"] or ""), "text"),
            say.number_column("Samples", "n_samples", ","),
            say.interval_column("Age", "age", "age", ".3g"),
            say.number_column("Female", "share_female", ".0%"),
        ],
    )
    yield from attributes.exhibits(scope)
