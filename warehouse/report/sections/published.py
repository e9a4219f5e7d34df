"""A study's published figures beside ours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from panelhouse.report import canvas, colours
from panelhouse.report import wording as say
from panelhouse.report.canvas import dot, plain
from panelhouse.report.exhibits import Cell, Chart, Column, Exhibit, Listing, Row, Rows, grouped, pages
from panelhouse.report.scope import Scope, literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LONG = 8


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    """Figures from one query are a series. Long series of one source are tabled side by side, and plotted."""
    of_study = f"study = {literal(scope.study['study'])}" if scope.study else "true"
    for study, figures in grouped(scope.rows(_query(of_study)), "study").items():
        suffix = "" if scope.study else f" in the study {study}"
        series = list(grouped(figures, "source", "query").values())
        long = [own for own in series if len(own) >= _LONG and own[0]["query"]]
        short = [row for own in series if own not in long for row in own]
        if short:
            yield Listing(
                f"Published and measured figures{suffix}",
                "",
                _query(_picking(short)),
                columns=[
                    say.text_column("Published in", "source", "key"),
                    Column("Figure", lambda row: Cell(row["heading"], row["note"] or ""), "key"),
                    say.text_column("", "label"),
                    Column("Published", partial(_value, "published")),
                    Column("Measured", partial(_value, "measured")),
                    say.CAUTIONS,
                    say.text_column("", "first_query", "code"),
                ],
                arrange=_labelled,
            )
        if long:
            yield Chart(
                f"Measured against published{suffix}",
                "The long series of figures, by where they were published. On the diagonal the two agree.",
                _query(_picking([row for own in long for row in own])),
                name=f"published:{study}",
                alt="Scatter plots of measured against published values, one for each source.",
                draw=_draw,
            )
        for source, firsts in grouped(({"source": own[0]["source"], "rows": own} for own in long), "source").items():
            for _, _, some in pages([first["rows"] for first in firsts], 4):
                yield _side_by_side(f"{source} of the publication{suffix}, beside ours", some)


def _query(condition: str) -> str:
    return f"""select study, position, source, figure, published, measured, note, query, is_stale
from published_figures
where {condition}
order by study, position"""


def _picking(figures: Rows) -> str:
    """The condition for these figures of one study, as runs of positions."""
    ordered = sorted(row["position"] for row in figures)
    runs = grouped(({"at": at, "run": at - index} for index, at in enumerate(ordered)), "run").values()
    ranges = " or ".join(f"position between {run[0]['at']} and {run[-1]['at']}" for run in runs)
    return f"study = {literal(figures[0]['study'])} and ({ranges})"


def _labelled(rows: Rows) -> list[Row]:
    """A series' figures are named 'heading: label'. They are written with as many decimals as the published ones."""
    labelled = []
    for own in grouped(rows, "source", "query", "note").values():
        heading = own[0]["figure"]
        while heading and not all(row["figure"].startswith(f"{heading}: ") for row in own):
            heading = heading.rpartition(": ")[0]
        decimals = max(-int(Decimal(f"{row['published']:.6g}").as_tuple().exponent) for row in own)
        if any(row["measured"] is not None and row["measured"] % 1 for row in own):
            decimals = max(decimals, 1 if max(abs(row["published"]) for row in own) > 1 else 2)
        for row in own:
            label = row["figure"].removeprefix(f"{heading}: ") if heading else ""
            added = {"heading": heading or row["figure"], "label": label, "form": f",.{max(0, decimals)}f"}
            query = (row["query"] or "").expandtabs() if row is own[0] else ""
            labelled.append(row | added | {"first_query": query})
    return labelled


def _value(name: str, row: Row) -> str:
    return "not measured" if row[name] is None else say.number(row[name], row["form"])


def _side_by_side(title: str, series: Sequence[Rows]) -> Listing:
    def cell(query: str, name: str, row: Row) -> str:
        own = row["series"].get(query)
        if own is None:
            return ""
        return _value(name, own) + (say.signs(own) if name == "measured" else "")

    def arrange(rows: Rows) -> Rows:
        by_label = grouped(_labelled(rows), "label")
        return [{"label": label, "series": {row["query"]: row for row in own}} for label, own in by_label.items()]

    firsts = [_labelled(own)[0] for own in series]
    return Listing(
        title,
        " ".join(dict.fromkeys(first["note"] for first in firsts if first["note"])),
        _query(_picking([row for own in series for row in own])),
        columns=[
            say.text_column("", "label"),
            *(
                Column(name.capitalize(), partial(cell, first["query"], name), group=first["heading"])
                for first in firsts
                for name in ("published", "measured")
            ),
        ],
        arrange=arrange,
    )


def _draw(rows: Rows) -> Figure:
    sources = grouped(rows, "source")
    columns = 2 if len(sources) < 3 else 3
    figure, all_axes = canvas.sheet(rows, len(sources), height=2.3 if columns == 2 else 1.75, columns=columns)
    for axes, (source, own) in zip(all_axes, sources.items(), strict=True):
        x, y = ([row[name] for row in own if row["measured"] is not None] for name in ("published", "measured"))
        ends = [extreme([*y, *(row["published"] for row in own)]) for extreme in (min, max)]
        axes.plot(ends, ends, **canvas.GUIDE)
        axes.plot(x, y, **dot(colours.BLUE), alpha=0.5, markeredgewidth=0)
        axes.set(title=say.marked(plain(source, 24), *own), xlabel="Published", ylabel="Measured")
        axes.set_aspect("equal", anchor="W")
        axes.locator_params(nbins=5)
    return figure
