"""The figures that a notebook shows under a result. They are the report's own, for one run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from panelhouse.display import Picture
from panelhouse.errors import WarehouseError
from panelhouse.marts.builds import reading_marts
from panelhouse.report import canvas, colours, rendering
from panelhouse.report.exhibits import Chart, Exhibit, Rows
from panelhouse.report.scope import Scope, among, read_scope
from panelhouse.report.sections import curves, differential, markers, meta, outcomes, quality, scores
from panelhouse.rows import records
from panelhouse.store import Connection, Store

_MOST = 4
_BINS = 30

Planned = Iterator[tuple[Scope, Iterable[Exhibit]]]


@dataclass(frozen=True)
class _OfRuns(Scope):
    """One panel's estimates from some runs."""

    run_ids: Sequence[int] = ()

    @property
    def of_panels(self) -> str:
        return among("panel", self.names)

    @property
    def of_results(self) -> str:
        return f"{self.of_panels} and run_id in ({', '.join(map(str, self.run_ids))})"


def of_runs(warehouse: Path | None, *run_ids: int) -> list[Picture]:
    """None of results that have been replaced since, or whose warehouse cannot be read."""
    if warehouse is None:
        return []
    found = []
    with suppress(WarehouseError), reading_marts(Store(warehouse, quiet=True)) as connection:
        found = list(islice(_charts(connection, run_ids), _MOST))
    return [rendering.picture(chart, rows) for chart, rows in found]


def _charts(connection: Connection, run_ids: Sequence[int]) -> Iterator[tuple[Chart, Rows]]:
    for scope, exhibits in _plan(connection, run_ids):
        for chart in exhibits:
            if isinstance(chart, Chart) and not chart.is_extra:
                rows = scope.rows(chart.sql)
                if rows:
                    yield chart, rows


def _plan(connection: Connection, run_ids: Sequence[int]) -> Planned:
    def current(table: str) -> list[dict[str, object]]:
        return records(connection, f"from {table} where run_id in ? order by run_id", list(run_ids))

    def named(prefix: str, section: Callable[[Scope], Iterable[Exhibit]], scope: Scope) -> Iterator[Exhibit]:
        return (each for each in section(scope) if isinstance(each, Chart) and each.name.startswith(prefix))

    for study in current("studies"):
        scope = read_scope(connection, str(study["study"]))
        sections = scores.exhibits, meta.exhibits, differential.exhibits, curves.exhibits, outcomes.figures
        yield scope, chain.from_iterable(section(scope) for section in sections)
    for check in current("quality_checks"):
        yield Scope(connection, None, [], [str(check["cohort"])]), quality.overview(check)
    for analysis in current("differential_analyses"):
        scope = Scope(connection, None, [], [str(analysis["cohort"])])
        yield scope, differential.exhibits(scope)
    for analysis in current("meta_analyses"):
        scope, name = Scope(connection, None, [], []), f"forest:{analysis['meta']}"
        yield scope, (replace(e, is_extra=False) for e in meta.exhibits(scope) if getattr(e, "name", "") == name)
    query = "from panels where run_id in $1 or panel in (select panel from estimates where run_id in $1)"
    for panel in records(connection, query, list(run_ids)):
        scope = _OfRuns(connection, None, [panel], [panel["cohort"]], run_ids=run_ids)
        yield scope, chain(curves.exhibits(scope), outcomes.figures(scope))
        if panel["run_id"] in run_ids and not panel["is_stale"]:
            yield scope, named("markers:", markers.exhibits, scope)


def of_scores(values: Sequence[float], cut: float | None, label: str) -> Picture:
    """New samples have no outcome, so the report has no figure of them."""
    style: dict[str, Any] = {"color": colours.VERMILION, "linestyle": "--"}
    with rendering.styled():
        figure, [axes] = canvas.sheet([], height=1.6, key=None if cut is None else {"the cut": style})
        axes.hist(values, bins=_BINS, color=colours.BLUE)
        if cut is not None:
            axes.axvline(cut, **style)
        axes.set(xlabel=canvas.plain(label, 60), ylabel="Samples")
        axes.locator_params(axis="y", integer=True)
        svg = rendering.rendered(figure, "svg")
    return Picture("The samples' scores", "", f"A histogram of {len(values):,} scores.", svg)
