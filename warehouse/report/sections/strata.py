"""Results within each stratum, such as a brain region, or on each cohort that was left out in turn."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from panelhouse.analysis.vocabulary import Metric, Protocol
from panelhouse.report import canvas, colours
from panelhouse.report import wording as say
from panelhouse.report.canvas import dot, plain
from panelhouse.report.exhibits import Chart, Column, Exhibit, Listing, Rows, grouped, pages
from panelhouse.report.scope import Scope, in_order, spread, these

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHOWN = (Metric.AUC, Metric.ACCURACY, Metric.SENSITIVITY, Metric.SPECIFICITY)


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    within = (row for row in scope.estimates if row["stratum"] is not None)
    main = [rivals[0] for rivals in grouped(within, "panel", "cohort", "protocol", "stratum").values()]
    for index, ((cohort, protocol), estimates) in enumerate(grouped(main, "cohort", "protocol").items()):
        how = say.PROTOCOLS[protocol] + (
            " within each stratum" if protocol == Protocol.LOOCV else " to each stratum left out"
        )
        for page, ending, strata in pages(sorted(grouped(estimates, "stratum")), 12):
            shown = [row for row in estimates if row["stratum"] in strata]
            query = f"""from (select panel, stratum, n_cases, n_controls,
  {spread(_SHOWN)},
  {say.FLAGS}
from metrics join (select run_id, estimate_id, n_cases, n_controls from estimates) using (run_id, estimate_id)
where {these(shown)}
group by all)
order by {in_order("panel", (row["panel"] for row in shown))}, stratum"""
            is_extra = index >= 3 or page > 0
            yield Chart(
                f"Accuracy by stratum of {cohort}",
                f"By {how}, with 95% intervals. The dashed line is the accuracy of always naming the larger class.",
                query,
                name=f"strata:{cohort}:{protocol}{ending}",
                alt=f"Dot plots of each panel's accuracy in {say.joined(strata)}.",
                draw=_draw,
                is_extra=is_extra,
            )
            yield Listing(
                f"Estimates by stratum of {cohort}",
                f"By {how}, with 95% intervals.",
                query,
                columns=[
                    say.text_column("Stratum", "stratum"),
                    Column("Cases / controls", lambda row: f"{row['n_cases']:,} / {row['n_controls']:,}"),
                    *map(say.metric_column, _SHOWN),
                    say.CAUTIONS,
                ],
                under="panel",
                is_extra=is_extra,
            )


def _draw(rows: Rows) -> Figure:
    panels, strata = grouped(rows, "panel"), dict(sorted(grouped(rows, "stratum").items()))
    labels = [say.marked(plain(panel, 40), *own) for panel, own in panels.items()]
    columns = len(strata) if len(strata) <= 4 else 3
    figure, all_axes = canvas.sheet(
        rows,
        len(strata),
        height=0.15 * len(panels) + 0.15,
        columns=columns,
        left=canvas.room_for(labels),
        gap=0.35,
        below=0.25,
    )
    for index, (axes, (stratum, own)) in enumerate(zip(all_axes, strata.items(), strict=True)):
        canvas.name_rows(axes, labels, is_named=index % columns == 0)
        axes.set(title=canvas.wrapped(stratum, 60 // columns), xlim=(0, 1))
        axes.set_xticks([0, 0.5, 1], ["0", "50%", "100%"])
        counts = own[0]["n_cases"], own[0]["n_controls"]
        axes.axvline(max(counts) / sum(counts), **canvas.GUIDE)
        for row in own:
            style = dot(colours.VERMILION, is_hollow=True) if row["is_optimistic"] else dot(colours.BLUE)
            y = list(panels).index(row["panel"])
            canvas.point_range(axes, y, row["accuracy"], row["accuracy_low"], row["accuracy_high"], **style)
    return figure
