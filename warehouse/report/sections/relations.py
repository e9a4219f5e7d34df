"""The relation graph from which a literature core was cut."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from panelhouse.report import canvas, colours
from panelhouse.report.canvas import dot, plain
from panelhouse.report.exhibits import Chart, Exhibit, Rows
from panelhouse.report.scope import Scope, literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_IN_CLIQUE: dict[str, Any] = {"color": colours.BLUE, "linewidth": 1.6}
_OUTSIDE: dict[str, Any] = {"color": colours.GREY, "linewidth": 0.6}


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    cliques = scope.rows(
        f"""select panel, parent, any_value(network) as network, max(clique) as n_cliques
        from panels join core_cliques using (panel) join core_edges using (panel)
        where {scope.of_panels} group by all order by panel"""
    )
    for index, core in enumerate(cliques):
        name, parent = core["panel"], core["parent"]
        ties = f" {core['n_cliques']} cliques of this size tie." if core["n_cliques"] > 1 else ""
        yield Chart(
            f"The genes of {parent} in the network {core['network']}",
            f"The maximum clique, in which every gene is related to every other, is the panel {name}.{ties}",
            f"""with edges as (
  select gene_a, gene_b from core_edges where panel = {literal(name)}
), genes as (
  select unnest(string_split(gene_symbol, ', ')) as gene from panel_members where panel = {literal(parent)}
  union select unnest([gene_a, gene_b]) from edges
)
select gene,
  gene in (select gene_symbol from core_cliques where panel = {literal(name)} and clique = 1) as is_in_clique,
  array(select gene_b from edges where gene_a = gene order by 1) as related_to,
  (select is_stale from panels where panel = {literal(name)}) as is_stale
from genes
order by is_in_clique desc, gene""",
            name=f"relations:{name}",
            alt=f"Graph of the relations among the genes of {parent}, with the clique {name} in bold.",
            draw=_draw,
            is_extra=index >= 3,
        )


def _draw(rows: Rows) -> Figure:
    """On a circle no edge runs through a third gene, and the clique's genes lie side by side."""
    key = {"maximum clique": dot(colours.BLUE) | _IN_CLIQUE | {"linestyle": "-"}, "other relations": _OUTSIDE}
    figure, [axes] = canvas.sheet(rows, height=min(6.5, 2 + 0.1 * len(rows)), left=0.15, above=0.05, below=0, key=key)
    axes.set(xlim=(-1.3, 1.3), ylim=(-1.3, 1.3), aspect="equal")
    axes.set_axis_off()
    angles = np.pi / 2 + 2 * np.pi * (np.arange(len(rows)) + 0.5) / len(rows)
    place = {row["gene"]: np.array([np.cos(angle), np.sin(angle)]) for row, angle in zip(rows, angles, strict=True)}
    clique = {row["gene"] for row in rows if row["is_in_clique"]}
    for row in reversed(rows):
        gene, is_in = row["gene"], row["is_in_clique"]
        for other in row["related_to"]:
            ends = np.column_stack([place[gene], place[other]])
            axes.plot(*ends, **(_IN_CLIQUE if is_in and other in clique else _OUTSIDE))
        x, y = place[gene]
        axes.plot(x, y, **dot(colours.BLUE if is_in else colours.GREY, is_hollow=not is_in), markersize=9, zorder=3)
        outwards = "left" if x > 0 else "right"
        side = "center" if abs(x) < 0.1 else outwards
        weight = "bold" if is_in else "normal"
        axes.text(1.12 * x, 1.14 * y, plain(gene), ha=side, va="center", weight=weight, size=8)
    return figure
