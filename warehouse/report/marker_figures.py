"""Reading and drawing the values of a few markers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from panelhouse.report import canvas, colours
from panelhouse.report import wording as say
from panelhouse.report.canvas import dot, group_styles, plain
from panelhouse.report.exhibits import Rows, grouped
from panelhouse.report.outcome_words import GROUP
from panelhouse.report.scope import among, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_OF_A_GROUP = 500
_GOLDEN = (5**0.5 - 1) / 2


def values_query(cohort: str, markers: Rows, column: str = "corrected_value") -> str:
    """Quartiles are of all samples. Of a large group, only some are drawn."""
    return f"""with people as (
  select sample_id, {GROUP} as group_name, outcome_value,
    row_number() over (partition by group_name order by md5(sample_id)) <= {MOST_OF_A_GROUP} as is_drawn
  from samples where cohort = {literal(cohort)} and exclusion_code is null
), measured as (
  select cohort, feature_id, sample_id, is_case, group_name, outcome_value, is_drawn, {column} as value
  from expression join people using (sample_id)
  where cohort = {literal(cohort)} and {column} is not null
    and {among("feature_id", (marker["feature_id"] for marker in markers))}
)
from measured join (
  select feature_id, group_name, quantile_cont(value, [0.25, 0.5, 0.75]) as quartiles from measured group by all
) using (feature_id, group_name)
where is_drawn
order by is_case, group_name, feature_id, sample_id"""


def draw_markers(markers: Rows, number_key: str | None, rows: Rows) -> Figure:
    """In a strip for each group, or against the number that is the outcome."""
    values, styles = grouped(rows, "feature_id"), group_styles(grouped(rows, "group_name"))
    markers = [marker for marker in markers if marker["feature_id"] in values]
    columns = min(6, max(4, len(markers)))
    key, below = ({}, 0.4) if number_key else (_key(styles), 0.08)
    figure, all_axes = canvas.sheet(
        rows, len(markers), height=1.05, columns=columns, left=0.45, gap=0.42, above=0.38, below=below, key=key
    )
    for axes, marker in zip(all_axes, markers, strict=True):
        own = values[marker["feature_id"]]
        if number_key:
            x, y = ([row[name] for row in own] for name in ("outcome_value", "value"))
            canvas.draw_points(axes, x, y, dot(colours.BLUE), size=2.6, n_drawn=len(rows))
            axes.set_xlabel(plain(number_key, 100 // columns), size=6.5)
            axes.locator_params(axis="x", nbins=2)
        else:
            _strips(axes, own, styles, n_drawn=len(rows))
        if "lower" in marker:
            axes.axhspan(marker["lower"], marker["upper"], color=colours.RULE, alpha=0.6, linewidth=0, zorder=0)
        names = dict.fromkeys(filter(None, say.short_names(marker).values()))
        shorten = plain if len(names) > 1 else canvas.wrapped
        title = "\n".join(shorten(name, 84 // columns) for name in names)
        axes.set_title(say.marked(title, marker), size=7, pad=3)
        axes.locator_params(axis="y", nbins=3)
    return figure


def _key(styles: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {plain(name, 40): style for name, style in styles.items()}


def _strips(axes: Axes, rows: Rows, styles: dict[str, dict[str, Any]], *, n_drawn: int) -> None:
    for name, group in grouped(rows, "group_name").items():
        place, y = list(styles).index(name), [row["value"] for row in group]
        # Multiples of the golden ratio spread points evenly, with no seed.
        x = place + 0.6 * (np.arange(len(y)) * _GOLDEN % 1 - 0.5)
        canvas.draw_points(axes, x, y, styles[name], size=2.6, n_drawn=n_drawn)
        low, middle, high = group[0]["quartiles"]
        cross = np.array([0, 0, np.nan, -0.3, 0.3]) + place, [low, high, np.nan, middle, middle]
        axes.plot(*cross, color=colours.INK, linewidth=0.9)
    axes.set(xlim=(-0.55, len(styles) - 0.45), xticks=[])
