"""The panels' markers by the outcome."""

from collections.abc import Iterator
from functools import partial

from panelhouse.analysis.vocabulary import OutcomeKind
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Chart, Exhibit, Rows, grouped, pages
from panelhouse.report.marker_figures import MOST_OF_A_GROUP, draw_markers, values_query
from panelhouse.report.scope import Scope
from panelhouse.report.sections import pairs


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    members = scope.rows(
        f"""select panel, cohort, feature_id, gene_symbol, classifier, outcome
        from panel_members join (select panel, classifier from panels) using (panel)
        join (select cohort, outcome from cohort_summaries) using (cohort)
        where {scope.of_panels}
        order by run_id, position"""
    )
    for index, (cohort, own) in enumerate(grouped(members, "cohort").items()):
        unique = [same[0] for same in grouped(own, "feature_id").values()]
        for page, ending, markers in pages(unique, 24):
            yield _distributions(scope, markers, ending, is_extra=index >= 3 or page > 0)
        if own[0]["outcome"] == OutcomeKind.TWO_CLASSES:
            yield from pairs.charts(cohort, own, is_extra=index >= 3)


def _distributions(scope: Scope, markers: Rows, ending: str, *, is_extra: bool) -> Chart:
    cohort, is_number = markers[0]["cohort"], markers[0]["outcome"] == OutcomeKind.NUMBER
    shown = "Each is drawn against the outcome." if is_number else "Bars are medians and quartiles."
    return Chart(
        f"The panels' markers in {cohort}",
        f"Each point is a sample, up to {MOST_OF_A_GROUP} of a group, on the cohort's scale after any correction. "
        f"{shown} Markers that were chosen on these samples fit them better than they will fit new ones.",
        values_query(cohort, markers),
        name=f"markers:{cohort}{ending}",
        alt=f"The values of {say.joined(map(say.marker, markers))} by the outcome of {cohort}.",
        draw=partial(draw_markers, markers, scope.key_of(cohort, "label_key", "") if is_number else None),
        is_extra=is_extra,
    )
