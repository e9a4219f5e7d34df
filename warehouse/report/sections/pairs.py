"""Pairs of markers, with a boundary between cases and controls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from panelhouse.analysis.vocabulary import OF_METHODS
from panelhouse.report import canvas, colours
from panelhouse.report import wording as say
from panelhouse.report.canvas import group_styles, plain
from panelhouse.report.exhibits import Chart, Row, Rows, grouped, pages
from panelhouse.report.marker_figures import values_query

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CLASSES = {False: "Controls", True: "Cases"}

Pair = tuple[Row, Row]


def charts(cohort: str, members: Rows, *, is_extra: bool) -> Iterator[Chart]:
    for page, ending, pairs in pages(_pairs(members), 6):
        yield _boundaries(cohort, pairs, ending, is_extra=is_extra or page > 0)


def _pairs(members: Rows) -> list[Pair]:
    """Each panel's first two markers, and then the other pairs of the panels of three."""
    panels = list(grouped(members, "panel").values())
    pairs = [(own[0], own[1]) for own in sorted(panels, key=len) if len(own) > 1]
    pairs += [pair for own in panels if len(own) == 3 for pair in combinations(own, 2)]
    unique: dict[frozenset[str], Pair] = {}
    for first, second in pairs:
        unique.setdefault(frozenset([first["feature_id"], second["feature_id"]]), (first, second))
    return list(unique.values())


def _boundaries(cohort: str, pairs: Sequence[Pair], ending: str, *, is_extra: bool) -> Chart:
    return Chart(
        f"Marker pairs in {cohort}",
        "The first markers of the panel named above each plot. The boundary is an illustration, fitted to these two "
        "markers on these samples: the panel's classifier, or for auto and the lasso a linear discriminant. No score "
        "in this report comes from it.",
        values_query(cohort, [marker for pair in pairs for marker in pair]),
        name=f"pairs:{cohort}{ending}",
        alt=f"Scatter plots of pairs of markers in {cohort}, with the boundary between cases and controls.",
        draw=partial(_draw_pairs, pairs),
        is_extra=is_extra,
    )


def _draw_pairs(pairs: Sequence[Pair], rows: Rows) -> Figure:
    styles = group_styles(_CLASSES.values())
    key = styles | {"boundary, refitted for illustration": {"color": colours.INK, "linewidth": 0.8}}
    figure, all_axes = canvas.sheet(rows, len(pairs), height=1.65, columns=3, gap=0.65, key=key)
    value = {(row["feature_id"], row["sample_id"]): row["value"] for row in rows}
    classes = {row["sample_id"]: row["is_case"] for row in rows}
    for axes, pair in zip(all_axes, pairs, strict=True):
        across, up = (plain(say.short_marker(marker), 28) for marker in pair)
        axes.set(title=canvas.wrapped(pair[0]["panel"], 24), xlabel=across, ylabel=up)
        axes.locator_params(nbins=4)
        points = np.array([[value.get((each["feature_id"], sample), np.nan) for each in pair] for sample in classes])
        is_whole = ~np.isnan(points).any(axis=1)
        points, is_case = points[is_whole], np.array(list(classes.values()))[is_whole]
        for side, name in _CLASSES.items():
            x, y = points[is_case == side].T
            canvas.draw_points(axes, x, y, styles[name], size=3.2, n_drawn=len(classes) * len(pairs))
        _boundary(axes, points, is_case, pair[0]["classifier"])
    return figure


def _boundary(axes: Axes, points: np.ndarray, is_case: np.ndarray, classifier: str) -> None:
    if min(is_case.sum(), (~is_case).sum()) < 2:
        return
    x, y = np.meshgrid(np.linspace(*axes.get_xlim(), 60), np.linspace(*axes.get_ylim(), 60))
    score = _refitted(points, is_case, classifier, np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    if min(-score.min(), score.max()) > 1e-6:  # constant markers give scores that differ by rounding alone
        axes.contourf(x, y, score, [0, score.max()], colors=[colours.VERMILION], alpha=0.08)
        axes.contour(x, y, score, [0], colors=colours.INK, linewidths=0.8)


def _refitted(points: np.ndarray, is_case: np.ndarray, classifier: str, grid: np.ndarray) -> np.ndarray:
    """Least squares on the class gives the direction of the linear discriminant."""
    if classifier in OF_METHODS:
        middle = (points[is_case].mean(axis=0) + points[~is_case].mean(axis=0)) / 2
        return (grid - middle) @ np.linalg.lstsq(points - points.mean(axis=0), is_case - is_case.mean())[0]
    from panelhouse.analysis.cohort import Cohort
    from panelhouse.analysis.models.classifiers import fit_on, new_classifier, score_with
    from panelhouse.analysis.outcomes import TwoClasses

    pair = Cohort("pair", np.arange(len(points)).astype(str), np.array(["x", "y"]), points, TwoClasses(is_case))
    return score_with(fit_on(new_classifier(classifier, 0), pair), grid).score
