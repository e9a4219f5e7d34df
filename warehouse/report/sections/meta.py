"""Meta-analyses: the top markers' forest plots and summaries."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from panelhouse.analysis.metrics.intervals import Z
from panelhouse.report import canvas, colours
from panelhouse.report import wording as say
from panelhouse.report.canvas import dot, plain
from panelhouse.report.exhibits import Chart, Column, Exhibit, Listing, Row, Rows, grouped
from panelhouse.report.outcome_words import EFFECTS
from panelhouse.report.scope import Scope, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PLOTTED = 12
_LISTED = 25
_KEY = {"one cohort; the area is its weight": dot(colours.BLUE, "s"), "summary": dot(colours.VERMILION, "D")}


def methods(outcome: str) -> str:
    return (
        "For the meta-analysis, a gene's features were centred and averaged, and so were a subject's samples of one "
        f"outcome; donors in several cohorts counted in the largest. In each cohort, {EFFECTS[outcome].size_from}, "
        "covariates and batch. Effects were summarised by the random-effects model of "
        "DerSimonian and Laird (1986), with the false discovery rates of Benjamini and Hochberg (1995)."
    )


def analyses(scope: Scope) -> list[Row]:
    """Those whose cohorts are all in the report."""
    rows = scope.rows("select run_id, meta, cohorts, outcome from meta_analyses order by run_id")
    return [row for row in rows if not scope.study or set(row["cohorts"]) <= set(scope.cohorts)]


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    for index, analysis in enumerate(analyses(scope)):
        name, is_extra = analysis["meta"], index >= 3
        effect = EFFECTS[analysis["outcome"]]
        top = f"from meta_statistics where meta = {literal(name)} order by p_value, marker"
        yield Chart(
            f"The top markers of {name}",
            f"{effect.size} with 95% intervals: {effect.size_means}. The markers with "
            "the least p values were picked on these data, so their effects are likely to be smaller in a new cohort.",
            f"""with top as ({top} limit {_PLOTTED})
select marker, cohort, effects.effect_size, effects.se, top.effect_size as summary, ci_low, ci_high, tau2, i2, fdr,
  top.is_stale
from top join meta_effects as effects using (meta, marker)
order by p_value, marker, cohort""",
            name=f"forest:{name}",
            alt=f"Forest plots of the top markers of {name} in {say.joined(analysis['cohorts'])}.",
            draw=partial(_draw, analysis["cohorts"]),
            is_extra=is_extra,
        )
        yield Listing(
            f"Summary effects of {name}",
            f"The {_LISTED} markers with the least p values, with 95% intervals. I² is the share of the scatter "
            "between cohorts that chance does not explain.",
            f"{top} limit {_LISTED}",
            columns=[
                say.text_column("Marker", "marker"),
                say.number_column("Cohorts", "n_cohorts", ","),
                say.interval_column(effect.size, "effect_size", "ci", ".2f"),
                Column("Without one cohort", lambda row: say.interval(row["loo_low"], row["loo_high"])),
                say.number_column("τ²", "tau2"),
                say.number_column("I²", "i2", ".0%"),
                say.p_column("FDR", "fdr"),
                say.CAUTIONS,
            ],
            is_extra=is_extra,
        )
        yield Listing(
            f"The cohorts of {name}",
            "Counted by subject. A donor that several cohorts have counts in the largest.",
            f"from meta_cohorts where meta = {literal(name)} order by cohort",
            columns=[
                say.COHORT,
                say.number_column("Subjects", "n_subjects", ","),
                say.number_column("Cases", "n_cases", ","),
                say.number_column("Controls", "n_controls", ","),
                Column("Adjusted for", lambda row: say.joined(row["adjusted_for"]) or "nothing", "text"),
                say.CAUTIONS,
            ],
            is_extra=is_extra,
        )


def _draw(cohorts: list[str], rows: Rows) -> Figure:
    markers = grouped(rows, "marker")
    labels = [*(plain(cohort, 36) for cohort in cohorts), "Summary"]
    columns = min(3, len(markers))
    figure, all_axes = canvas.sheet(
        rows,
        len(markers),
        height=0.14 * len(labels) + 0.1,
        columns=columns,
        left=canvas.room_for(labels),
        gap=0.25,
        above=0.38,
        below=0.25,
        key=_KEY,
    )
    ends = [0.0, *(row["effect_size"] + side * Z * row["se"] for row in rows for side in (-1, 1))]
    ends += [row[end] for row in rows for end in ("ci_low", "ci_high")]
    for index, (axes, (marker, own)) in enumerate(zip(all_axes, markers.items(), strict=True)):
        canvas.name_rows(axes, labels, is_named=index % columns == 0)
        axes.set_xlim(min(ends) - 0.15, max(ends) + 0.15)
        axes.locator_params(axis="x", nbins=5)
        axes.set_title(say.marked(plain(marker, 22), *own), pad=12)
        aside = f"FDR {say.p_value(own[0]['fdr'])}, I² {own[0]['i2']:.0%}"
        axes.annotate(aside, (0, 1), (0, 3), "axes fraction", "offset points", color=colours.GREY, size=6.5)
        _forest(axes, cohorts, own)
    return figure


def _forest(axes: Axes, cohorts: list[str], rows: Rows) -> None:
    axes.axvline(0, **canvas.GUIDE)
    weights = [1 / (row["se"] ** 2 + row["tau2"]) for row in rows]
    for row, weight in zip(rows, weights, strict=True):
        effect, reach = row["effect_size"], Z * row["se"]
        style = dot(colours.BLUE, "s") | {"markersize": 5.5 * (weight / max(weights)) ** 0.5}
        canvas.point_range(axes, cohorts.index(row["cohort"]), effect, effect - reach, effect + reach, **style)
    low, middle, high = (rows[0][name] for name in ("ci_low", "summary", "ci_high"))
    heights = [len(cohorts) + offset for offset in (0, -0.38, 0, 0.38)]
    axes.fill([low, middle, high, middle], heights, color=colours.VERMILION, linewidth=0)
