"""The banded markers that the audit found: controls inside a band, and cases on both sides."""

from collections.abc import Iterator
from functools import partial

from panelhouse.report import wording as say
from panelhouse.report.exhibits import Chart, Column, Exhibit, Listing, grouped
from panelhouse.report.marker_figures import draw_markers, values_query
from panelhouse.report.scope import Scope, genes_of, in_order


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    best = f"""select cohort, feature_id, lower, upper, cases_below, cases_inside, cases_above, controls_outside,
  fdr, follows, is_stale,
  {genes_of("banded")}
from banded_markers as banded
where {scope.of_cohorts}
qualify row_number() over (partition by cohort order by p_value, feature_id) <= 12
order by {in_order("cohort", scope.cohorts)}, p_value, feature_id"""
    found = grouped(scope.rows(best), "cohort")
    for index, (cohort, markers) in enumerate(found.items()):
        yield Chart(
            f"Banded markers in {cohort}",
            "Controls lie inside the grey band, with cases on both sides. Values are before correction.",
            values_query(cohort, markers, "value"),
            name=f"bands:{cohort}",
            alt=f"Strip plots of {say.joined(map(say.marker, markers))} in {cohort}, each with the controls' band.",
            draw=partial(draw_markers, markers, None),
            is_extra=index >= 3,
        )
    yield Listing(
        "Banded markers",
        "Up to twelve for each cohort. A band whose sides follow a batch or other attribute is probably an artefact.",
        best,
        columns=[
            say.COHORT,
            Column("Marker", say.marker, "text"),
            Column("Band", lambda row: say.interval(row["lower"], row["upper"])),
            *(say.number_column(f"Cases {side}", f"cases_{side}", ",") for side in ("below", "inside", "above")),
            say.number_column("Controls outside", "controls_outside", ","),
            say.p_column("FDR", "fdr"),
            say.text_column("Follows", "follows"),
            say.CAUTIONS,
        ],
    )
    yield Listing(
        "Correlations of banded markers",
        "Pearson's correlation over cases and controls: the ten strongest for each cohort.",
        f"""select cohort, feature_id, other_feature_id, correlation, is_stale,
  {genes_of("pairs")},
  {genes_of("pairs", "other_")}
from marker_correlations as pairs
where {scope.of_cohorts}
qualify row_number() over (partition by cohort order by abs(correlation) desc, feature_id, other_feature_id) <= 10
order by cohort, abs(correlation) desc, feature_id, other_feature_id""",
        columns=[
            say.COHORT,
            Column("Marker", say.marker, "text"),
            Column("Other marker", partial(say.marker, prefix="other_"), "text"),
            say.number_column("Correlation", "correlation"),
            say.CAUTIONS,
        ],
    )
