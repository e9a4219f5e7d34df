"""What `qc` stored. Its own page shows all of it, and the report the overview."""

from collections.abc import Iterator
from dataclasses import replace

from panelhouse.analysis.quality.sex import OTHER_SIDE
from panelhouse.analysis.vocabulary import Normalisation
from panelhouse.report import quality_figures as draw
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Chart, Column, Exhibit, Listing, Passage, Row, Rows
from panelhouse.report.scope import Scope, among, in_order, literal

_MOST_ATTRIBUTES = 15


def checks(scope: Scope) -> Rows:
    return scope.rows(f"from quality_checks where {among('cohort', scope.cohorts)} order by cohort")


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    for index, check in enumerate(checks(scope)):
        verdicts, components, shares, *others = *overview(check), *levels(check), *gaps(check), *suspects(check)
        for exhibit in (replace(verdicts, title=check["cohort"]), components, shares):
            yield replace(exhibit, is_extra=index >= 2)
        yield from (replace(each, is_extra=True) for each in others if scope.rows(f"from ({each.sql}) limit 1"))


def overview(check: Row) -> Iterator[Exhibit]:
    cohort, this = check["cohort"], _this(check)
    yield Passage(
        "",
        "",
        f"select message, quality_checks.is_stale from quality_checks join run_notes using (run_id)\n"
        f"where {this} order by position",
        template="verdicts",
        arrange=lambda rows: [say.marked(row["message"], row) for row in rows],
    )
    scaled = "standardised" if check["is_standardised"] else "centred"
    yield Chart(
        f"Principal components of {cohort}",
        f"Each point is a sample. The {check['n_used']:,} features that are not set aside were {scaled} after any "
        "normalisation, and not corrected. A gap took its feature's mean. A ring marks an outlier.",
        f"""select sample_id, attribute, category, of_class, number, pc1, pc2, pc3, outlier_reason, is_stale,
  (select list(share_of_variance order by component) from principal_components where {this}) as shares
from sample_quality join {_colours(check)} using (cohort, sample_id)
where {this}
order by {in_order("attribute", check["coloured_by"])}, sample_id""",
        name=f"components:{cohort}",
        alt=f"The samples of {cohort} on the first components, coloured by {say.joined(check['coloured_by'])}.",
        draw=draw.components,
    )
    yield Chart(
        f"What explains the components of {cohort}",
        f"The share of each component that each attribute explains on its own (adjusted R²), among the samples that "
        f"have it, for the first {_MOST_ATTRIBUTES} attributes. Attributes that go together share the credit.",
        f"""select attribute, n_samples, component, share_of_variance, share_explained, component_attributes.is_stale
from component_attributes join principal_components using (cohort, component)
where {this} and (position <= {_MOST_ATTRIBUTES} or {among("attribute", check["coloured_by"])})
order by position, component""",
        name=f"explained:{cohort}",
        alt=f"A grid of attributes against the components of {cohort}, darker where more is explained.",
        draw=draw.explained,
    )
    if check["ordered_by"] != check["coloured_by"][-1]:
        yield Listing(
            f"The samples of {cohort} by {check['ordered_by']}",
            "Where the classes are unevenly spread, a difference between these groups looks like one between classes.",
            f"""select category, class_name, count(*) as n, median(level) as level, avg(share_missing) as share_missing
from {_with_categories("sample_quality", check)}
group by all order by all""",
            columns=[
                Column(check["ordered_by"], lambda row: row["category"] or draw.UNKNOWN, "key"),
                say.text_column("Class", "class_name"),
                say.number_column("Samples", "n", ","),
                say.number_column("Median level", "level"),
                say.number_column("Missing", "share_missing", ".1%"),
            ],
        )


def levels(check: Row) -> Iterator[Exhibit]:
    is_normalised = check["normalise"] != Normalisation.NONE
    done = f"The normalisation is {check['normalise']}." if is_normalised else "The cohort is not normalised."
    yield Chart(
        f"Each sample's values in {check['cohort']}",
        "The median, the quartiles, and percentiles 5 and 95 of the measured values, on the cohort's scale. Samples "
        f"are in order of {check['ordered_by']} and id. {done}",
        f"""select sample_id, category, of_class, is_normalised, p5, p25, p50, p75, p95, is_stale
from {_with_categories("sample_distributions", check)}{"" if is_normalised else " and not is_normalised"}
order by is_normalised, category, sample_id""",
        name=f"levels:{check['cohort']}",
        alt=f"The spread of each sample's values in {check['cohort']}, before and after any normalisation.",
        draw=draw.levels,
    )


def gaps(check: Row) -> Iterator[Exhibit]:
    cohort, this = check["cohort"], _this(check)
    yield Chart(
        f"Gaps in each sample of {cohort}",
        f"The share of the {check['n_features']:,} features without a value. Samples are in the same order.",
        f"""select sample_id, category, of_class, share_missing, is_stale
from {_with_categories("sample_quality", check)}
qualify max(share_missing) over () > 0
order by category, sample_id""",
        name=f"sample-gaps:{cohort}",
        alt=f"A bar for the share of missing values in each sample of {cohort}.",
        draw=draw.sample_gaps,
    )
    yield Chart(
        f"Gaps in each feature of {cohort}, by class",
        "Only features with a gap are drawn. One far from the diagonal is detected in one class more than another.",
        f"select feature_id, class_name, share_missing, is_stale from feature_gaps where {this} order by 2, 1",
        name=f"feature-gaps:{cohort}",
        alt=f"How many features of {cohort} lack each share of their values, in each class.",
        draw=draw.feature_gaps,
    )


def suspects(check: Row) -> Iterator[Exhibit]:
    cohort, this = check["cohort"], _this(check)
    yield Listing(
        f"Suspect samples of {cohort}",
        "They are still in the cohort. Look for a reason in the lab's records before leaving one out.",
        f"from sample_quality where {this} and (outlier_reason is not null or is_sex_mismatch) order by sample_id",
        columns=[
            say.text_column("Sample", "sample_id"),
            say.text_column("Class", "class_name"),
            say.text_column("Outlier", "outlier_reason"),
            Column("Sex", _contradiction, "text"),
            say.number_column("Level", "level"),
            say.number_column("Missing", "share_missing", ".1%"),
        ],
    )
    yield Chart(
        f"Recorded sex against sex markers in {cohort}",
        f"A mismatch lies over {OTHER_SIDE:.0%} of the way to the other sex's median.",
        f"""select sample_id, recorded_sex, sex_score, is_sex_mismatch, is_stale
from sample_quality where {this} and sex_score is not null order by recorded_sex, sample_id""",
        name=f"sex:{cohort}",
        alt=f"The sex markers' score of each sample of {cohort}, by its recorded sex.",
        draw=draw.sexes,
    )


def _contradiction(row: Row) -> str:
    return f"recorded as {row['recorded_sex']}, against its markers" if row["is_sex_mismatch"] else ""


def _this(check: Row) -> str:
    return f"cohort = {literal(check['cohort'])}"


def _colours(check: Row) -> str:
    """`of_class` is the sample's class, where the attribute is the outcome."""
    outcome = literal(check["coloured_by"][-1])
    return f"""(
  select cohort, sample_id, attribute, category, number, if(attribute = {outcome}, class_name, null) as of_class
  from quality_colours join sample_quality using (cohort, sample_id)
)"""


def _with_categories(table: str, check: Row) -> str:
    return f"""{table} join {_colours(check)} using (cohort, sample_id)
where {_this(check)} and attribute = {literal(check["ordered_by"])}"""
