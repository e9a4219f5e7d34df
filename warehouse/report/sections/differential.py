"""Each cohort's differential analysis: a volcano plot, the top features, and the gene lists."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from panelhouse.analysis.metrics.intervals import auc_score_interval
from panelhouse.analysis.significance import FDR_LEVEL
from panelhouse.analysis.vocabulary import OutcomeKind
from panelhouse.report import canvas, colours
from panelhouse.report import wording as say
from panelhouse.report.canvas import dot, plain
from panelhouse.report.exhibits import Cell, Chart, Column, Exhibit, Listing, Row, Rows
from panelhouse.report.outcome_words import EFFECTS, Effect
from panelhouse.report.scope import Scope, among, in_order, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LISTED = 25
_NAMED = 12
_HEIGHT = 3.0


def analyses_query(scope: Scope) -> str:
    """Without those that an audit of release 0.1.0 made, by another model."""
    return f"""from differential_analyses
where has_trend is not null and {among("cohort", scope.cohorts)}
order by {in_order("cohort", scope.cohorts)}"""


def methods(analysis: Row) -> str:
    of_lists = (
        " Gene lists were tested for over-representation among the top genes by the hypergeometric test, against the "
        "measured genes."
    )
    return _tests(analysis) + (of_lists if analysis["has_gene_lists"] else "")


def _tests(analysis: Row) -> str:
    if analysis["outcome"] != OutcomeKind.TWO_CLASSES:
        model = "Wald's test in a Cox model (Cox 1972; ties as in Efron 1977)"
        if analysis["outcome"] == OutcomeKind.NUMBER:
            model = "limma's moderated t (Smyth 2004) of its slope on the number"
        return (
            f"Each feature of {analysis['cohort']} was tested by {model}, adjusted for "
            f"{say.joined(analysis['adjusted_for']) or 'nothing'}, with the false discovery rates of Benjamini and "
            "Hochberg (1995). Each subject counted once, with the outcome of its first sample."
        )
    terms = say.joined(["the class", *analysis["adjusted_for"]])
    said = [
        f"Each feature of {analysis['cohort']} was tested by least squares on {terms}, with limma's moderated t "
        "(Smyth 2004) and the false discovery rates of Benjamini and Hochberg (1995). Any repeated samples of a "
        "subject in one class were averaged."
    ]
    if analysis["correlation"] is not None:
        said.append(f"Subjects with both classes had a consensus correlation of {analysis['correlation']:.2f}.")
    elif analysis["n_pairs"]:
        said.append("The test was paired by subject.")
    if analysis["has_trend"]:
        said.append("The prior variance followed the mean log count (Law et al. 2014).")
    return " ".join(said)


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    for index, analysis in enumerate(scope.rows(analyses_query(scope))):
        cohort, is_extra = analysis["cohort"], index >= 3
        adjusted = f"adjusted for {say.joined(analysis['adjusted_for']) or 'nothing'}"
        tested = f"""select feature_id, gene_symbol, difference, ci_low, ci_high, auc, n_cases, n_controls,
  p_value, fdr, is_stale
from differential_statistics
where cohort = {literal(cohort)} and p_value is not null"""
        effect, has_classes = EFFECTS[analysis["outcome"]], analysis["outcome"] == OutcomeKind.TWO_CLASSES
        of_folds = "On a log2 scale the difference is the log2 fold change. " if has_classes else ""
        of_auc = (
            " The AUC is of the values as they are, and is above 0.5 where cases are higher." if has_classes else ""
        )
        yield Chart(
            f"Volcano plot of {cohort}",
            f"Each point is a feature, {adjusted}. {of_folds}Points that coincide are drawn once, and far outliers "
            "that do not pass the FDR are drawn in to the edge.",
            _points(tested),
            name=f"volcano:{cohort}",
            alt=f"Each feature's effect in {cohort} ({effect.difference}), against its p value.",
            draw=partial(_draw, effect),
            is_extra=is_extra,
        )
        yield Listing(
            f"The top features of {cohort}",
            f"The {_LISTED} with the least p values. Differences are {adjusted}, with 95% intervals.{of_auc}",
            f"{tested}\norder by p_value, feature_id limit {_LISTED}",
            columns=[
                Column("Marker", say.marker, "text"),
                say.interval_column(effect.difference, "difference", "ci"),
                *([Column("AUC", _auc, "ranged")] if has_classes else []),
                say.p_column("p", "p_value"),
                say.p_column("FDR", "fdr"),
                say.CAUTIONS,
            ],
            is_extra=is_extra,
        )
        yield Listing(
            f"Gene lists among the top genes of {cohort}",
            f"The top genes have an FDR below {FDR_LEVEL}. The one-sided hypergeometric test has the measured genes "
            "as its background. It takes genes as independent, so p is too small for lists that move together.",
            f"from gene_list_enrichments where cohort = {literal(cohort)} order by p_value, gene_list limit {_LISTED}",
            columns=[
                say.text_column("Gene list", "gene_list"),
                say.number_column("Measured", "n_measured", ","),
                say.number_column("Top", "n_top", ","),
                say.number_column("Expected", "n_expected", ".1f"),
                say.p_column("FDR", "fdr"),
                say.CAUTIONS,
            ],
            is_extra=is_extra,
        )


def _points(tested: str) -> str:
    """One for each cell of a fine grid. A feature with few values can have a huge difference, and squeeze the rest."""
    return f"""with tested as (
{tested}
), extent as (
  select greatest(2 * quantile_disc(abs(difference), 0.99), max(abs(difference)) filter (fdr < {FDR_LEVEL})) as widest,
    greatest(-log10(greatest(min(p_value), 1e-300)), 2) as highest
  from tested
)
select feature_id, gene_symbol, greatest(-widest, least(difference, widest)) as difference,
  -log10(greatest(p_value, 1e-300)) as height, fdr, is_stale
from tested, extent
qualify row_number() over (order by p_value, feature_id) <= {_NAMED} or row_number() over (
  partition by round(150 * difference / widest), round(120 * height / highest) order by p_value, feature_id
) = 1
order by p_value, feature_id"""


def _auc(row: Row) -> Cell:
    if row["auc"] is None:
        return Cell(say.NOTHING)
    limits = auc_score_interval(row["auc"], row["n_cases"], row["n_controls"], 1.0)
    return Cell(say.number(row["auc"]), say.interval(*limits))


def _draw(effect: Effect, rows: Rows) -> Figure:
    styles = {
        f"lower {effect.direction}, FDR < {FDR_LEVEL}": dot(colours.BLUE, "v"),
        f"higher {effect.direction}, FDR < {FDR_LEVEL}": dot(colours.VERMILION, "^"),
        "others": dot(colours.PALE),
    }
    figure, [axes] = canvas.sheet(rows, height=_HEIGHT, above=0.15, key=styles)
    x, y, fdr = (np.array([row[name] for row in rows]) for name in ("difference", "height", "fdr"))
    is_found, reach = fdr < FDR_LEVEL, 1.35 * (np.abs(x).max() or 1)
    for style, shown in zip(styles.values(), (is_found & (x < 0), is_found & (x > 0), ~is_found), strict=True):
        canvas.draw_points(axes, x[shown], y[shown], style, size=3.2, n_drawn=len(rows))
    axes.set(xlim=(-reach, reach), ylim=(0, 1.06 * max(y.max(), 2)))
    axes.set(xlabel=say.marked(effect.difference, rows[0]), ylabel="\N{MINUS SIGN}log10 p")
    axes.axvline(0, **canvas.GUIDE)
    _name_points(axes, rows[: min(_NAMED, is_found.sum())], y)
    return figure


def _name_points(axes: Axes, rows: Rows, heights: np.ndarray) -> None:
    """Names stand in a column at either edge, from the top down, each clear of the one above."""
    (_, reach), (_, top) = axes.get_xlim(), axes.get_ylim()
    line = 0.13 * top / _HEIGHT
    free = {True: top, False: top}
    for row, height in zip(rows, heights, strict=False):
        is_right = row["difference"] > 0
        free[is_right] = min(height, free[is_right] - line)
        axes.annotate(
            plain(row["gene_symbol"] or row["feature_id"], 12),
            (row["difference"], height),
            (0.8 * reach * (1 if is_right else -1), free[is_right]),
            ha="left" if is_right else "right",
            va="center",
            size=6.5,
            arrowprops={"arrowstyle": "-", "color": colours.RULE, "linewidth": 0.5, "relpos": (not is_right, 0.5)},
            zorder=1,
        )
