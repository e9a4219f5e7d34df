"""How each panel was found: its members, the search's path, the stability of the choice, the ranking."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from panelhouse.report import canvas, colours, origins
from panelhouse.report import wording as say
from panelhouse.report.canvas import dot, plain
from panelhouse.report.exhibits import Chart, Column, Exhibit, Listing, Row, Rows, grouped, pages
from panelhouse.report.scope import Scope, among, confounded, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TOP = 20
_MOST_CHOSEN = 12
_PARTS = {
    "path": "The path is the search's own score as each marker is added.",
    "stability": "The bars give the share of nested folds that chose a feature, for those chosen most.",
}


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    for page, _, names in pages(scope.names, 8):
        if len(names) > 1:
            yield _membership(names, is_extra=page > 1)
    traced = scope.rows(
        f"""select panel, 'path' as part from selection_steps where {scope.of_panels}
        union select panel, 'stability' from selection_frequencies where {scope.of_panels} order by part"""
    )
    parts = {name: [row["part"] for row in own] for name, own in grouped(traced, "panel").items()}
    for index, panel in enumerate(each for each in scope.panels if each["panel"] in parts):
        yield _path(panel, parts[panel["panel"]], is_extra=index >= 6)
    ranked = grouped(scope.rows("select distinct panel from feature_scores"), "panel")
    searches = grouped(
        (
            each | {"measure": origins.ranking_measure(each), "cohorts": origins.cohorts(each)}
            for each in scope.panels
            if each["panel"] in ranked
        ),
        *("cohorts", "pool", "measure"),
    )
    # The two SVM searches rank the same candidates alike, so one ranking serves both.
    for index, panels in enumerate(searches.values()):
        yield _ranking(panels[0], is_extra=index >= 3)
    yield Listing(
        "(\N{GREEK SMALL LETTER ALPHA}, β)-k feature sets",
        "Each case differs from each control in at least \N{GREEK SMALL LETTER ALPHA} of the k markers, and any two "
        "samples of one class agree in at least β.",
        f"""select panel, alpha, beta, k, is_optimal, is_stale,
  (select count(distinct feature_id) from cut_points where run_id = solved.run_id) as n_discretised,
  (select count(*) from conflicts where run_id = solved.run_id) as n_conflicts,
  (select max(optimum) from abk_optima where run_id = solved.run_id) as n_optima, has_all_optima
from abk_solutions as solved
where {scope.of_panels}
order by run_id""",
        columns=[
            say.PANEL,
            say.number_column("Features with a cut", "n_discretised", ","),
            say.number_column("Samples in conflict", "n_conflicts", ","),
            say.number_column("\N{GREEK SMALL LETTER ALPHA}", "alpha", "d"),
            say.number_column("β", "beta", "d"),
            say.number_column("k", "k", "d"),
            Column("Optima", _optima),
            Column("Proved optimal", lambda row: "yes" if row["is_optimal"] else "no"),
            say.CAUTIONS,
        ],
    )


def _optima(row: Row) -> str:
    found = say.count(row["n_optima"])
    return found if row["has_all_optima"] else f"{found} or more"


def _membership(names: Sequence[str], *, is_extra: bool) -> Listing:
    def held(name: str, row: Row) -> str:
        return "●" if name in row["panels"] else ""

    return Listing(
        "The markers of each panel",
        "Those that most panels share come first.",
        f"""select feature_id, max(gene_symbol) as gene_symbol, list(panel order by run_id) as panels
from panel_members
where {among("panel", names)}
group by feature_id
order by count(*) desc, min(run_id), min(position), feature_id""",
        columns=[Column("Marker", say.marker, "text"), *(Column(name, partial(held, name), "tick") for name in names)],
        is_extra=is_extra,
    )


def _path(panel: Row, parts: list[str], *, is_extra: bool) -> Chart:
    name, index = panel["panel"], panel["stability_index"]
    stability = "" if index is None else f" The stability index is {say.number(index)}, where 1 is identical choices."
    return Chart(
        f"Selection of {name}",
        " ".join(_PARTS[part] for part in parts) + stability,
        f"""with genes as (
  select feature_id, string_agg(gene_symbol, ', ' order by gene_symbol) as gene_symbol
  from cohort_genes where cohort = {literal(panel["cohort"])} group by feature_id
), record as (
  select 'path' as part, step, feature_id, score as value, true as is_optimistic, is_stale
  from selection_steps where panel = {literal(name)}
  union all
  (select 'stability', null, feature_id, frequency, false, is_stale
   from selection_frequencies where panel = {literal(name)}
   order by frequency desc, feature_id limit {_MOST_CHOSEN})
)
select record.*, gene_symbol,
  {confounded(literal(panel["cohort"]))},
  feature_id in (select feature_id from panel_members where panel = {literal(name)}) as is_member
from record left join genes using (feature_id)
order by part, step, value desc, is_member desc, feature_id""",
        name=f"selection:{name}",
        alt=f"The path of the search for {name}, and bars of how often each feature was chosen.",
        draw=partial(_draw_path, origins.path_measure(panel)),
        is_extra=is_extra,
    )


def _draw_path(score: str, rows: Rows) -> Figure:
    parts = grouped(rows, "part")
    labels = {part: [plain(say.short_marker(row), 26) for row in own] for part, own in parts.items()}
    room = [canvas.room_for(each) for each in labels.values()]
    height = 0.15 * max(4, *map(len, parts.values())) + 0.1
    key = {"in the panel": dot(colours.BLUE, "s"), "not in it": dot(colours.GREY, "s", is_hollow=True)}
    figure, all_axes = canvas.sheet(rows, len(parts), height=height, left=room[0], gap=room[-1] + 0.2, key=key)
    for axes, (part, own) in zip(all_axes, parts.items(), strict=True):
        canvas.name_rows(axes, labels[part])
        if part == "path":
            _steps(axes, own)
            axes.set(title=say.marked("Path", *own), xlabel=score)
            continue
        for is_member, chosen in grouped(({**row, "y": y} for y, row in enumerate(own)), "is_member").items():
            fill, edge = (colours.BLUE, colours.BLUE) if is_member else ("white", colours.GREY)
            places, shares = [row["y"] for row in chosen], [row["value"] for row in chosen]
            axes.barh(places, shares, height=0.6, color=fill, edgecolor=edge, linewidth=0.6)
        axes.set(title=say.marked("Stability", *own), xlabel="Share of folds", xlim=(0, 1))
        if len(parts.get("path", ())) > len(own):  # the bars keep their thickness beside a long path
            box = axes.get_position()
            share = len(own) / len(parts["path"])
            axes.set_position((box.x0, box.y1 - share * box.height, box.width, share * box.height))
    return figure


def _steps(axes: Axes, steps: Rows) -> None:
    axes.plot([row["value"] for row in steps], range(len(steps)), color=colours.GREY, linewidth=0.8)
    for y, row in enumerate(steps):
        style = dot(colours.BLUE if row["is_member"] else colours.GREY, "s", is_hollow=not row["is_member"])
        canvas.point_range(axes, y, row["value"], None, None, **style)
    axes.locator_params(axis="x", nbins=4)


def _ranking(panel: Row, *, is_extra: bool) -> Chart:
    name = panel["panel"]
    source = origins.cohorts(panel) + (f", pool {panel['pool']}" if panel["pool"] else "")
    return Chart(
        f"The best single features in {source}",
        f"At most {_TOP} of the candidates for {name}, with their places. Tied features share a place.",
        f"""select place, feature_id, gene_symbol, abs(coalesce(loocv_accuracy, weight, score)) as value,
  loocv_accuracy is not null as is_share, is_optimistic, is_stale, {confounded("cohort")}
from feature_rankings
where panel = {literal(name)} and value is not null
order by place, feature_id
limit {_TOP}""",
        name=f"ranking:{name}",
        alt=f"Bars of the highest-ranked features in {source}.",
        draw=partial(_draw_ranking, panel["measure"]),
        is_extra=is_extra,
    )


def _draw_ranking(measure: str, rows: Rows) -> Figure:
    of_numbers = ".3f" if rows[0]["value"] >= 0.05 else ".2g"
    form = ".1%" if rows[0]["is_share"] else of_numbers
    halves = [half for _, _, half in pages(rows, max(5, math.ceil(len(rows) / 2)))]
    labels = [[f"{row['place']}. {plain(say.short_marker(row), 26)}" for row in half] for half in halves]
    room = [canvas.room_for(each) for each in labels]
    height = 0.15 * len(halves[0]) + 0.1
    figure, both = canvas.sheet(rows, len(halves), height=height, left=room[0], gap=room[-1], below=0.05)
    for axes, half, names in zip(both, halves, labels, strict=True):
        canvas.name_rows(axes, names)
        axes.set(xlim=(0, 1.3 * rows[0]["value"] or 1), xticks=[], ylim=(len(halves[0]) - 0.4, -0.6))
        axes.spines["bottom"].set_visible(False)
        axes.barh(range(len(half)), [row["value"] for row in half], height=0.6, color=colours.SKY)
        for y, row in enumerate(half):
            axes.annotate(
                format(row["value"], form), (row["value"], y), (3, 0), textcoords="offset points", va="center"
            )
    both[0].set_title(say.marked(measure, *rows))
    return figure
