"""The look that all figures share. Margins are worked out in inches, since a layout engine draws everything twice."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

from panelhouse.display import printable
from panelhouse.report.colours import GREY, PALETTE
from panelhouse.report.exhibits import Rows
from panelhouse.report.wording import marks_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure


DASHES = ("-", (0, (4, 1.2)), (0, (1, 1)))
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.6, "linestyle": "--"}

_MOST_VECTOR_POINTS = 3000
"""A figure with more holds them as pixels, to stay small."""

WIDTH = 7.2
LINE = 0.17
_LETTER = 0.064


def plain(text: str, limit: int = 32) -> str:
    """A user's name as matplotlib shows it literally: on one line, shortened in the middle, and not as mathematics."""
    text = printable(text).replace("\n", " ")
    if len(text) > limit:
        text = f"{text[: limit - limit // 3 - 1]}…{text[-(limit // 3) :]}"
    return text.replace("$", r"\$")


def wrapped(text: str, width: int) -> str:
    """Like `plain`, but on two lines where one is too short."""
    if len(printable(text)) <= width:
        return plain(text, width)
    breaks = [at + 1 for at in range(width) if text[at : at + 1] in tuple(" _-+;") and len(text) - at <= width]
    at = max(breaks, default=width)
    return f"{plain(text[:at].rstrip(), width)}\n{plain(text[at:], width)}"


def room_for(labels: Sequence[str]) -> float:
    """Inches that the longest label needs."""
    return 0.2 + _LETTER * max(map(len, labels), default=0)


def sheet(
    rows: Rows,
    n_axes: int = 1,
    *,
    height: float,
    columns: int | None = None,
    left: float = 0.55,
    gap: float = 0.6,
    above: float = 0.3,
    below: float = 0.45,
    key: Mapping[str, Mapping[str, Any]] | None = None,
) -> tuple[Figure, list[Axes]]:
    """A grid of axes `height` inches high, over a key (line styles by label) and the meaning of the rows' marks."""
    from matplotlib.lines import Line2D

    from panelhouse.report.rendering import NotebookFigure

    columns, key, marks = columns or n_axes, key or {}, marks_of(rows)
    widths = [room_for([label]) + 0.35 for label in key]
    key_columns = max(1, len(key) if sum(widths) < WIDTH else int(WIDTH / max(widths)))
    notes = 0.14 * len(marks) + 0.05
    foot = notes + LINE * math.ceil(len(key) / key_columns) + 0.08 if key else notes
    pitch = above + height + below
    total = pitch * math.ceil(n_axes / columns) + foot
    width = (WIDTH - left - 0.15 - gap * (columns - 1)) / columns
    figure = NotebookFigure(figsize=(WIDTH, total))
    for index in range(n_axes):
        down, across = divmod(index, columns)
        x, y = left + across * (width + gap), total - down * pitch - above - height
        figure.add_axes((x / WIDTH, y / total, width / WIDTH, height / total))
    if key:
        handles = [Line2D([], [], **style) for style in key.values()]
        figure.legend(handles, list(key), loc="lower left", bbox_to_anchor=(0, notes / total), ncols=key_columns)
    for line, mark in enumerate(reversed(marks)):
        note = f"{mark.sign} {mark.word.capitalize()}: {mark.meaning}."
        figure.text(0.01, (0.06 + 0.14 * line) / total, note, color=GREY, size=6.5)
    return figure, figure.axes


def name_rows(axes: Axes, labels: Sequence[str], *, is_named: bool = True) -> None:
    """Make the y axis a list that reads downwards, with a row at 0, 1 and so on."""
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.set_yticks(range(len(labels)) if is_named else [], labels if is_named else [])
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def rectangle(axes: Axes, corner: tuple[float, float], width: float, height: float, **style: Any) -> None:
    from matplotlib.patches import Rectangle

    axes.add_artist(Rectangle(corner, width, height, **style))


def in_percent(*scales: Axis) -> None:
    from matplotlib.ticker import PercentFormatter

    for scale in scales:
        scale.set_major_formatter(PercentFormatter(1))


def dot(colour: str, marker: str = "o", *, is_hollow: bool = False) -> dict[str, Any]:
    """The style of unjoined points."""
    return {"color": colour, "marker": marker, "linestyle": "", "markerfacecolor": "white" if is_hollow else colour}


def group_styles(groups: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Give controls first and cases second, so that each has one colour in every figure."""
    looks = zip(groups, cycle(PALETTE), cycle("o^sDv"), strict=False)
    return {name: dot(colour, shape) for name, colour, shape in looks}


def draw_points(axes: Axes, x: Any, y: Any, style: dict[str, Any], *, size: float, n_drawn: int) -> None:
    is_many = n_drawn > _MOST_VECTOR_POINTS
    axes.plot(x, y, markersize=size, markeredgewidth=0, alpha=0.75, rasterized=is_many, **style)


def point_range(axes: Axes, y: float, value: float | None, low: float | None, high: float | None, **style: Any) -> None:
    """An estimate on its interval, as far as there is either."""
    if low is not None and high is not None:
        axes.plot([low, high], [y, y], color=style["color"], linewidth=1, solid_capstyle="butt")
    if value is not None:
        axes.plot(value, y, clip_on=False, zorder=3, **style)
