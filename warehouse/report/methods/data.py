"""The datasets, and how each cohort and its outcome were defined."""

from collections.abc import Iterator

from panelhouse.analysis.vocabulary import OutcomeKind
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Exhibit, Passage, Row, Rows, grouped
from panelhouse.report.outcome_words import GROUP
from panelhouse.report.scope import Scope, among, in_order

_MOST_NAMED = 8


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    yield Passage(
        "Data",
        "",
        f"""with included as (
  select samples.*, dataset, {GROUP} as group_name from samples join cohort_summaries using (cohort)
  where exclusion_code is null
), groups as (
  select cohort, group_name, bool_or(is_case) as are_cases, count(*) as n,
    list_sort(list(distinct label))[:{_MOST_NAMED + 1}] as labels
  from included group by all
), filters as (
  select cohort, key, list_sort(list(distinct value))[:{_MOST_NAMED + 1}] as kept,
    list_sort(list(distinct comparison || ' ' || pattern)) as rules, bool_and(comparison in ('=', '!=')) as is_by_name
  from ph_raw.cohort_rules join included using (cohort) left join sample_attributes using (dataset, sample_id, key)
  where purpose = 'where' group by all
)
select cohort, dataset, accession, title, n_samples, n_features, n_included, summaries.outcome,
  label_key, time_key, subject_key, batch_key,
  (select list(own order by are_cases desc, group_name) from groups as own where own.cohort = summaries.cohort)
    as groups,
  (select list(own order by key) from filters as own where own.cohort = summaries.cohort) as filters,
  (select count(distinct subject) from included where included.cohort = summaries.cohort) as n_subjects,
  cohort in (select cohort from audits where other_cohort is null and not is_stale) as is_audited
from cohort_summaries as summaries
join (select dataset, accession, title, n_samples, n_features from ph_raw.datasets) using (dataset)
join (select cohort, label_key, time_key, subject_key, batch_key from ph_raw.cohort_definitions) using (cohort)
where {among("cohort", scope.cohorts)}
order by {in_order("cohort", scope.cohorts)}""",
        template="paragraphs",
        arrange=_paragraphs,
    )


def _paragraphs(cohorts: Rows) -> list[str]:
    said = [" ".join([_dataset(own[0]), *map(_cohort, own)]) for own in grouped(cohorts, "dataset").values()]
    audited = [row["cohort"] for row in cohorts if row["is_audited"]]
    if audited:
        said.append(
            f"{say.were('cohort', audited)} audited for attributes and technical measures that follow the "
            "outcome, for outliers, and for specimens that occur twice. No sample was removed for that, and repeats "
            "of a specimen counted as one subject."
        )
    return said


def _dataset(row: Row) -> str:
    title = f" (“{row['title']}”)" if row["title"] else ""
    name = row["accession"] or row["dataset"]
    return f"The dataset {name}{title} had {row['n_features']:,} features in {row['n_samples']:,} samples."


def _cohort(row: Row) -> str:
    people = f" from {row['n_subjects']:,} subjects" if 0 < row["n_subjects"] < row["n_included"] else ""
    filters = f", with {say.joined(map(_filter, row['filters']))}" if row["filters"] else ""
    batches = f" Its batches were given by “{row['batch_key']}”." if row["batch_key"] else ""
    return f"The cohort {row['cohort']} took {row['n_included']:,} samples{people}{filters}. {_outcome(row)}{batches}"


def _filter(found: Row) -> str:
    """The values that were kept say more than a pattern does."""
    if found["is_by_name"] and len(found["kept"]) <= _MOST_NAMED and all(found["kept"]):
        return f"{say.joined(found['kept'], 'or')} as “{found['key']}”"
    return f"“{found['key']}” {say.joined(found['rules'])}"


def _outcome(row: Row) -> str:
    if row["outcome"] == OutcomeKind.NUMBER:
        return f"Its outcome was the number “{row['label_key']}”."
    groups = say.joined(_group(row["outcome"], each) for each in row["groups"])
    timed = f"Its outcome was the time “{row['time_key']}”. " if row["time_key"] else ""
    return f"{timed}By “{row['label_key']}” it had {groups}."


def _group(outcome: str, found: Row) -> str:
    name = found["group_name"]
    counted = (
        f"{found['n']:,} in the class {name}"
        if outcome == OutcomeKind.SEVERAL_CLASSES
        else f"{found['n']:,} {name.lower()}"
    )
    is_named = len(found["labels"]) <= _MOST_NAMED and found["labels"] != [name]
    return f"{counted} ({say.joined(found['labels'], 'or')})" if is_named else counted
