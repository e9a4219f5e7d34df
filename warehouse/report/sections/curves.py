"""ROC, calibration and decision curves: one figure for each cohort and protocol, with a line for each panel."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from panelhouse.analysis.vocabulary import Protocol
from panelhouse.report import canvas, colours
from panelhouse.report import wording as say
from panelhouse.report.canvas import plain
from panelhouse.report.exhibits import Chart, Exhibit, Rows, grouped, numbers_of, pages
from panelhouse.report.scope import Scope, these

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_FIGURES = 6
_AXES = {
    "roc": ("ROC", "1 \N{MINUS SIGN} specificity", "Sensitivity"),
    "calibration": ("Calibration", "Predicted probability", "Share of cases"),
    "decision": ("Decision curve", "Risk threshold", "Net benefit"),
}
_FEWEST_JOINED = 5


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    unseen = Protocol.NESTED, Protocol.TRANSFER, Protocol.TRANSFER_ALIGNED
    main = scope.main_or_refit(unseen, [Protocol.HOLDOUT, Protocol.KFOLD])
    planned = [
        (ending, estimates)
        for alike in grouped(main, "cohort", "protocol", "alignment").values()
        for _, ending, estimates in pages(alike, 8)
    ]
    for index, (ending, estimates) in enumerate(planned):
        first = estimates[0]
        target = f"{first['cohort']}, {say.protocol(first)}"
        yield Chart(
            f"Curves for {target}",
            "The key gives each AUC with its 95% interval. Calibration is drawn for classifiers that give "
            f"probabilities; a bin of under {_FEWEST_JOINED} subjects is a bare point. On the decision curve the "
            "dashed line acts on everyone, and zero on no one.",
            f"""with points as (
  select run_id, estimate_id, 'roc' as curve, false_positive_rate as x, true_positive_rate as y,
    null as ci_low, null as ci_high, null as treat_all, null as n_subjects from roc_points
  union all
  select run_id, estimate_id, 'calibration', predicted, observed, ci_low, ci_high, null, n_subjects
  from calibration_points
  union all
  select run_id, estimate_id, 'decision', risk, net_benefit, null, null, treat_all, null from decision_curves
)
select panel, classifier, auc, auc_low, auc_high, points.* exclude (run_id, estimate_id),
  {say.FLAGS}
from panel_protocols join points using (run_id, estimate_id)
where {these(estimates)}
order by panel, curve, x, y""",
            name=":".join(filter(None, ["curves", first["cohort"], first["protocol"], first["alignment"]])) + ending,
            alt=f"ROC, calibration and decision curves of {say.joined(row['panel'] for row in estimates)} on {target}.",
            draw=partial(_draw, scope.names),
            is_extra=index >= _MOST_FIGURES,
        )


def _draw(names: list[str], rows: Rows) -> Figure:
    """A panel keeps its colour from figure to figure. Dashes tell lines apart without colour."""
    panels, key = grouped(rows, "panel"), {}
    styles: dict[str, dict[str, Any]] = {}
    for index, name in enumerate(names):
        if name in panels:
            first = panels[name][0]
            turn, colour = divmod(index, len(colours.PALETTE))
            dashes = canvas.DASHES[(index + turn) % len(canvas.DASHES) if len(panels) > 1 else 0]
            styles[name] = {"color": colours.PALETTE[colour], "linestyle": dashes}
            ends = say.interval(first["auc_low"], first["auc_high"])
            label = f"{plain(name, 48)}: {say.number(first['auc'], '.3f')}"
            if ends:
                label += f" ({ends})"
            key[say.marked(label, first)] = styles[name]
    curves = grouped(rows, "curve")
    kinds = [kind for kind in _AXES if kind in curves]
    side = 1.75 if len(kinds) == 3 else 2.3
    figure, all_axes = canvas.sheet(rows, len(kinds), height=side, columns=max(2, len(kinds)), key=key)
    for axes, kind in zip(all_axes, kinds, strict=True):
        title, across, up = _AXES[kind]
        axes.set(title=title, xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        _guides(axes, kind, curves[kind])
        for name, points in grouped(curves[kind], "panel").items():
            joined = [row for row in points if kind != "calibration" or row["n_subjects"] >= _FEWEST_JOINED]
            x, y, low, high = ([row[column] for row in joined] for column in ("x", "y", "ci_low", "ci_high"))
            axes.plot(x, y, **styles[name])
            if kind == "calibration":
                colour = styles[name]["color"]
                axes.vlines(x, low, high, color=colour, linewidth=0.6, alpha=0.5)
                axes.plot(numbers_of(points, "x"), numbers_of(points, "y"), "o", color=colour, markersize=2.5)
    return figure


def _guides(axes: Axes, kind: str, points: Rows) -> None:
    if kind != "decision":
        axes.plot([0, 1], [0, 1], **canvas.GUIDE)
        axes.set_aspect("equal", anchor="W")
        return
    # Panels can be tested on different samples of one cohort, and so at different shares of cases.
    lines = {tuple((row["x"], row["treat_all"]) for row in own) for own in grouped(points, "panel").values()}
    for line in sorted(lines):
        axes.plot(*zip(*line, strict=True), **canvas.GUIDE)
    axes.axhline(0, color=colours.GREY, linewidth=0.6)
    top = max(0.01, *(max(row["y"], row["treat_all"]) for row in points))
    axes.set_ylim(-0.25 * top, 1.08 * top)
