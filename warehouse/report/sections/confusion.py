"""Confusion matrices."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from panelhouse.analysis.vocabulary import WITH_COVARIATES, Protocol
from panelhouse.report import canvas, colours
from panelhouse.report import wording as say
from panelhouse.report.canvas import plain
from panelhouse.report.exhibits import Chart, Exhibit, Rows, grouped, pages
from panelhouse.report.scope import Scope, in_order, these

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS = 4
_ACROSS, _DOWN = 1.76, 1.48
_WIDE, _HIGH = 0.52, 0.25


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    """Leave-one-out stands in only where a panel has no other matrix."""
    featured = [row for row in scope.featured() if row["classifier"] not in WITH_COVARIATES]
    alike = grouped(featured, "panel", "cohort", "protocol", "classifier")
    firsts = [rivals[0] for rivals in alike.values()]
    shown = [row for row in firsts if row["protocol"] in (Protocol.NESTED, Protocol.TRANSFER, Protocol.KFOLD)]
    covered = grouped(shown, "panel")
    shown += [row for row in firsts if row["protocol"] == Protocol.LOOCV and row["panel"] not in covered]
    for page, ending, estimates in pages(shown, 24):
        yield Chart(
            "Confusion matrices",
            "Rows are the true class and columns the call. Fractions are means over repeats or seeds. p is Fisher's "
            "exact test of the rounded matrix, which is valid for a transfer only.",
            f"""select panel, cohort, protocol, classifier, true_positives, false_negatives, false_positives,
  true_negatives, if(protocol = 'transfer' and not is_optimistic, fisher_p, null) as fisher_p,
  {say.FLAGS}
from estimates
where {these(estimates)}
order by {in_order("panel", (row["panel"] for row in estimates))}, cohort, protocol, classifier""",
            name=f"confusion{ending}",
            alt=f"Two-by-two tables of true against called class for {say.joined(row['panel'] for row in estimates)}.",
            draw=_draw,
            is_extra=page > 0,
        )


def _draw(rows: Rows) -> Figure:
    height = _DOWN * math.ceil(len(rows) / _COLUMNS)
    figure, [axes] = canvas.sheet(rows, height=height, left=0.05, above=0.05, below=0)
    axes.set(xlim=(0, 7), ylim=(height, 0))
    axes.set_axis_off()
    for index, row in enumerate(rows):
        x, y = index % _COLUMNS * _ACROSS, index // _COLUMNS * _DOWN
        axes.text(x, y + 0.26, say.marked(canvas.wrapped(row["panel"], 22), row), weight="bold")
        about = [plain(row["cohort"], 34), f"{say.protocol(row)}, {plain(row['classifier'], 18)}"]
        if row["fisher_p"] is not None:
            p = say.p_value(row["fisher_p"])
            about.append(f"p {p}" if p[0] == "<" else f"p = {p}")
        axes.text(x, y + 0.32, "\n".join(about), color=colours.GREY, size=6.5, va="top")
        matrix = [[row["true_positives"], row["false_negatives"]], [row["false_positives"], row["true_negatives"]]]
        left, top = x + 0.46, y + 0.88
        for true, (name, calls) in enumerate(zip(("case", "control"), matrix, strict=True)):
            axes.text(left + _WIDE * (true + 0.5), top - 0.05, name, ha="center", size=6.5)
            axes.text(left - 0.05, top + _HIGH * (true + 0.5), name, ha="right", va="center", size=6.5)
            for called, n in enumerate(calls):
                corner = left + _WIDE * called, top + _HIGH * true
                fill = colours.BLUE if called == true else colours.VERMILION, 0.06 + 0.45 * n / (sum(calls) or 1)
                canvas.rectangle(axes, corner, _WIDE, _HIGH, facecolor=fill, edgecolor="white")
                axes.text(corner[0] + _WIDE / 2, corner[1] + _HIGH / 2, say.count(n), ha="center", va="center")
    return figure
