"""Drawing the predictions of a time to an event, a number or several classes."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from panelhouse.analysis.vocabulary import RiskGroup
from panelhouse.report import canvas, colours
from panelhouse.report import wording as say
from panelhouse.report.canvas import dot, plain
from panelhouse.report.exhibits import Rows, grouped, numbers_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_CORNERS = 500
_RISKS: dict[str, dict[str, Any]] = {
    group: {"color": colour, "linestyle": dashes}
    for group, colour, dashes in zip(
        RiskGroup, (colours.BLUE, colours.GREEN, colours.VERMILION), canvas.DASHES, strict=True
    )
}
_UNIT = (-0.02, 1.02)


def survival(time_key: str, rows: Rows) -> Figure:
    """The curves over their numbers at risk, and the calibration."""
    from matplotlib.ticker import MaxNLocator

    curves = grouped(rows, "risk_group")
    points = curves.pop(None, [])
    groups = [group for group in _RISKS if group in curves]
    key = {f"{group} risk": _RISKS[group] for group in groups}
    figure, (left, right) = canvas.sheet(rows, 2, height=2.2, left=0.8, below=1.05, key=key)
    last = max(own[-1]["time"] for own in curves.values())
    ticks = [tick for tick in MaxNLocator(6).tick_values(0, last) if 0 <= tick <= last]
    left.set(
        xlim=(0, 1.02 * last), ylim=_UNIT, xticks=ticks, xlabel=plain(time_key, 40), ylabel="Share without the event"
    )
    left.set_title(say.marked("By predicted risk", rows[0]))
    beneath = left.get_xaxis_transform()
    left.text(-0.06 * last, -0.21, "At risk", transform=beneath, ha="right", size=7, weight="bold")
    for line, group in enumerate(groups):
        time, share, low, high, at_risk = _columns(curves[group], "time", "survival", "ci_low", "ci_high", "n_at_risk")
        colour, y = _RISKS[group]["color"], -0.28 - 0.07 * line
        left.step(time, share, where="post", **_RISKS[group])
        corners = np.unique(np.linspace(0, len(time) - 1, _MOST_CORNERS).astype(int))
        left.fill_between(
            time[corners], low[corners], high[corners], step="post", color=colour, alpha=0.12, linewidth=0
        )
        left.text(-0.06 * last, y, group, transform=beneath, ha="right", size=7, color=colour)
        for tick, count in zip(ticks, np.r_[at_risk, 0][np.searchsorted(time, ticks)], strict=True):
            left.text(tick, y, f"{count:,.0f}", transform=beneath, ha="center", size=7, color=colour)
    predicted, observed, low, high = _columns(points, "predicted", "observed", "ci_low", "ci_high")
    right.set(title="Calibration", xlabel="Predicted risk", ylabel="Observed risk", xlim=_UNIT, ylim=_UNIT)
    right.set_aspect("equal", anchor="W")
    right.plot([0, 1], [0, 1], **canvas.GUIDE)
    right.vlines(predicted, low, high, color=colours.INK, linewidth=0.8)
    right.plot(predicted, observed, **dot(colours.INK))
    return figure


def numbers(key: str, rows: Rows) -> Figure:
    figure, [axes] = canvas.sheet(rows, height=2.6, columns=2, left=0.7)
    observed, predicted = _columns(rows, "outcome_value", "predicted")
    ends = [min(observed.min(), predicted.min()), max(observed.max(), predicted.max())]
    axes.plot(ends, ends, **canvas.GUIDE)
    canvas.draw_points(axes, observed, predicted, dot(colours.BLUE), size=3, n_drawn=len(rows))
    axes.set(xlabel=f"Observed {plain(key)}", ylabel=say.marked(f"Predicted {plain(key)}", rows[0]))
    axes.set_aspect("equal", anchor="W")
    return figure


def classes(rows: Rows) -> Figure:
    """The curves, and the confusion matrix shaded by each row's shares."""
    curves = grouped((row for row in rows if row["predicted_class"] is None), "class_name")
    cells = grouped((row for row in rows if row["predicted_class"] is not None), "class_name")
    looks = zip(cells, cycle(colours.PALETTE), cycle(canvas.DASHES))
    styles: dict[str, dict[str, Any]] = {name: {"color": colour, "linestyle": dashes} for name, colour, dashes in looks}
    key = {plain(name, 26): styles[name] for name in curves}
    figure, (left, right) = canvas.sheet(rows, 2, height=2.3, gap=1.3, below=0.95, key=key)
    left.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity", xlim=_UNIT, ylim=_UNIT)
    left.set_title(say.marked("ROC", rows[0]))
    left.set_aspect("equal", anchor="W")
    left.plot([0, 1], [0, 1], **canvas.GUIDE)
    for name, points in curves.items():
        left.plot(*_columns(points, "x", "y"), **styles[name])
    counts = np.array([numbers_of(own, "n_samples") for own in cells.values()])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    right.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1.6)
    for (true, called), count in np.ndenumerate(counts):
        right.text(called + 0.5, true + 0.5, say.count(count), ha="center", va="center", size=min(8, 50 / len(cells)))
    labels, middles = [plain(name, 18) for name in cells], np.arange(len(cells)) + 0.5
    right.set_xticks(middles, labels, rotation=30, ha="right")
    right.set_yticks(middles, labels)
    right.set(title="Confusion matrix", xlabel="Called", ylabel="True class", ylim=(len(cells), 0))
    return figure


def _columns(rows: Rows, *names: str) -> list[np.ndarray]:
    return [numbers_of(rows, name) for name in names]
