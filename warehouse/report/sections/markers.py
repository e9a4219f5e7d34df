"""The markers' own values: by class, against their bands, and in pairs."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from panelhouse.analysis.vocabulary import OF_METHODS, OutcomeKind
from panelhouse.report import canvas
from panelhouse.report import wording as say
from panelhouse.report.canvas import dot, plain
from panelhouse.report.exhibits import Chart, Column, Exhibit, Listing, Row, Rows, grouped, pages
from panelhouse.report.outcome_words import GROUP
from panelhouse.report.scope import Scope, among, genes_of, in_order, literal

_LOOKS = list(zip(canvas.PALETTE, "o^sDvPX", strict=True))
_CLASSES = {False: "Controls", True: "Cases"}
_MOST_OF_A_GROUP = 500
_GOLDEN = (5**0.5 - 1) / 2

Pair = tuple[Row, Row]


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
        for page, ending, pairs in pages(_pairs(own) if own[0]["outcome"] == OutcomeKind.TWO_CLASSES else [], 6):
            yield _boundaries(cohort, pairs, ending, is_extra=index >= 3 or page > 0)
    yield from _banded(scope)


def _values(cohort: str, markers: Rows, column: str = "corrected_value") -> str:
    """Quartiles are of all samples. Of a large group, only some are drawn."""
    return f"""with people as (
  select sample_id, {GROUP} as group_name, outcome_value,
    row_number() over (partition by group_name order by md5(sample_id)) <= {_MOST_OF_A_GROUP} as is_drawn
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


def _distributions(scope: Scope, markers: Rows, ending: str, *, is_extra: bool) -> Chart:
    cohort, is_number = markers[0]["cohort"], markers[0]["outcome"] == OutcomeKind.NUMBER
    shown = "Each is drawn against the outcome." if is_number else "Bars are medians and quartiles."
    return Chart(
        f"The panels' markers in {cohort}",
        f"Each point is a sample, up to {_MOST_OF_A_GROUP} of a group, on the cohort's scale after any correction. "
        f"{shown} Markers that were chosen on these samples fit them better than they will fit new ones.",
        _values(cohort, markers),
        name=f"markers:{cohort}{ending}",
        alt=f"The values of {say.joined(map(say.marker, markers))} by the outcome of {cohort}.",
        draw=partial(_draw_markers, markers, scope.key_of(cohort, "label_key", "") if is_number else None),
        is_extra=is_extra,
    )


def _draw_markers(markers: Rows, number_key: str | None, rows: Rows) -> Figure:
    """In a strip for each group, or against the number that is the outcome."""
    values, styles = grouped(rows, "feature_id"), _styles(grouped(rows, "group_name"))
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
            _points(axes, x, y, dot(canvas.BLUE), size=2.6, n_drawn=len(rows))
            axes.set_xlabel(plain(number_key, 100 // columns), size=6.5)
            axes.locator_params(axis="x", nbins=2)
        else:
            _strips(axes, own, styles, n_drawn=len(rows))
        if "lower" in marker:
            axes.axhspan(marker["lower"], marker["upper"], color=canvas.RULE, alpha=0.6, linewidth=0, zorder=0)
        names = dict.fromkeys(filter(None, say.short_names(marker).values()))
        shorten = plain if len(names) > 1 else canvas.wrapped
        title = "\n".join(shorten(name, 84 // columns) for name in names)
        axes.set_title(say.marked(title, marker), size=7, pad=3)
        axes.locator_params(axis="y", nbins=3)
    return figure


def _styles(groups: Iterable[str]) -> dict[str, dict[str, Any]]:
    return {name: dot(colour, shape) for name, (colour, shape) in zip(groups, cycle(_LOOKS))}


def _key(styles: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {plain(name, 40): style for name, style in styles.items()}


def _strips(axes: Axes, rows: Rows, styles: dict[str, dict[str, Any]], *, n_drawn: int) -> None:
    for name, group in grouped(rows, "group_name").items():
        place, y = list(styles).index(name), [row["value"] for row in group]
        # Multiples of the golden ratio spread points evenly, with no seed.
        x = place + 0.6 * (np.arange(len(y)) * _GOLDEN % 1 - 0.5)
        _points(axes, x, y, styles[name], size=2.6, n_drawn=n_drawn)
        low, middle, high = group[0]["quartiles"]
        cross = np.array([0, 0, np.nan, -0.3, 0.3]) + place, [low, high, np.nan, middle, middle]
        axes.plot(*cross, color=canvas.INK, linewidth=0.9)
    axes.set(xlim=(-0.55, len(styles) - 0.45), xticks=[])


def _points(axes: Axes, x: Any, y: Any, style: dict[str, Any], *, size: float, n_drawn: int) -> None:
    is_many = n_drawn > canvas.MOST_VECTOR_POINTS
    axes.plot(x, y, markersize=size, markeredgewidth=0, alpha=0.75, rasterized=is_many, **style)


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
        _values(cohort, [marker for pair in pairs for marker in pair]),
        name=f"pairs:{cohort}{ending}",
        alt=f"Scatter plots of pairs of markers in {cohort}, with the boundary between cases and controls.",
        draw=partial(_draw_pairs, pairs),
        is_extra=is_extra,
    )


def _draw_pairs(pairs: Sequence[Pair], rows: Rows) -> Figure:
    styles = _styles(_CLASSES.values())
    key = styles | {"boundary, refitted for illustration": {"color": canvas.INK, "linewidth": 0.8}}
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
            _points(axes, x, y, styles[name], size=3.2, n_drawn=len(classes) * len(pairs))
        _boundary(axes, points, is_case, pair[0]["classifier"])
    return figure


def _boundary(axes: Axes, points: np.ndarray, is_case: np.ndarray, classifier: str) -> None:
    if min(is_case.sum(), (~is_case).sum()) < 2:
        return
    x, y = np.meshgrid(np.linspace(*axes.get_xlim(), 60), np.linspace(*axes.get_ylim(), 60))
    score = _refitted(points, is_case, classifier, np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    if min(-score.min(), score.max()) > 1e-6:  # constant markers give scores that differ by rounding alone
        axes.contourf(x, y, score, [0, score.max()], colors=[canvas.VERMILION], alpha=0.08)
        axes.contour(x, y, score, [0], colors=canvas.INK, linewidths=0.8)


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


def _banded(scope: Scope) -> Iterator[Exhibit]:
    best = f"""select cohort, feature_id, lower, upper, cases_below, cases_inside, cases_above, controls_outside,
  fdr, follows, is_stale,
  {genes_of("banded")}
from banded_markers as banded
where {scope.of_cohorts}
qualify row_number() over (partition by cohort order by p_value, feature_id) <= 12
order by {in_order("cohort", scope.cohorts)}, p_value, feature_id"""
    found = grouped(scope.rows(best), "cohort")
    for index, (cohort, markers) in enumerate(found.items()):
        yield Chart(
            f"Banded markers in {cohort}",
            "Controls lie inside the grey band, with cases on both sides. Values are before correction.",
            _values(cohort, markers, "value"),
            name=f"bands:{cohort}",
            alt=f"Strip plots of {say.joined(map(say.marker, markers))} in {cohort}, each with the controls' band.",
            draw=partial(_draw_markers, markers, None),
            is_extra=index >= 3,
        )
    yield Listing(
        "Banded markers",
        "Up to twelve for each cohort. A band whose sides follow a batch or other attribute is probably an artefact.",
        best,
        columns=[
            say.COHORT,
            Column("Marker", say.marker, "text"),
            Column("Band", lambda row: say.interval(row["lower"], row["upper"])),
            *(say.number_column(f"Cases {side}", f"cases_{side}", ",") for side in ("below", "inside", "above")),
            say.number_column("Controls outside", "controls_outside", ","),
            Column("FDR", lambda row: say.p_value(row["fdr"])),
            say.text_column("Follows", "follows"),
            say.CAUTIONS,
        ],
    )
    yield Listing(
        "Correlations of banded markers",
        "Pearson's correlation over cases and controls: the ten strongest for each cohort.",
        f"""select cohort, feature_id, other_feature_id, correlation, is_stale,
  {genes_of("pairs")},
  {genes_of("pairs", "other_")}
from marker_correlations as pairs
where {scope.of_cohorts}
qualify row_number() over (partition by cohort order by abs(correlation) desc, feature_id, other_feature_id) <= 10
order by cohort, abs(correlation) desc, feature_id, other_feature_id""",
        columns=[
            say.COHORT,
            Column("Marker", say.marker, "text"),
            Column("Other marker", partial(say.marker, prefix="other_"), "text"),
            say.number_column("Correlation", "correlation"),
            say.CAUTIONS,
        ],
    )
