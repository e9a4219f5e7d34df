"""Writing the report, and getting at its figures."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from panelhouse.errors import WarehouseError, listed, unknown
from panelhouse.marts.builds import reading_marts
from panelhouse.options.outputs import FigureOptions, ReportOptions
from panelhouse.options.shared import as_path
from panelhouse.query import replacing
from panelhouse.report.easel import easel
from panelhouse.report.exhibits import Chart
from panelhouse.report.page import read_page
from panelhouse.report.scope import Scope, read_scope
from panelhouse.report.sections import SECTIONS
from panelhouse.store import Store

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def report(store: Store, options: ReportOptions) -> Path:
    """Write one self-contained HTML file on a study, or on the whole warehouse.

    Returns
    -------
    Path
        The file that was written.

    Examples
    --------
    >>> warehouse.report(output="report.html", attributes="site")
    """
    path = html_path(options.output)
    with replacing(store, path) as draft:
        with easel() as drawing, reading_marts(store) as connection:
            scope = read_scope(connection, options.study, options.attributes)
            page = read_page(scope, store.path.name, drawing)
        draft.write_text(page.html(), encoding="utf-8")
    return path


def html_path(output: str | os.PathLike[str]) -> Path:
    path = as_path(output).absolute()
    if path.suffix.lower() not in (".html", ".htm"):
        raise WarehouseError(
            f"The report is HTML, so {path.name or path} should end in .html. For a PDF, print it from a browser."
        )
    return path


def figures(store: Store, study: str | None = None) -> dict[str, str]:
    """List the figures that can be drawn, with those that the report has no room for.

    Parameters
    ----------
    study
        List only this study's.

    Returns
    -------
    dict
        The title of each figure, by its name.

    Examples
    --------
    >>> list(warehouse.figures())
    """
    with reading_marts(store) as connection:
        scope = read_scope(connection, study)
        return {chart.name: chart.title for chart in _charts(scope) if scope.rows(f"from ({chart.sql}) limit 1")}


def figure(store: Store, options: FigureOptions) -> "Figure":
    """Draw one of `figures`.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, which can be edited and saved.

    Examples
    --------
    >>> warehouse.figure("scores").savefig("scores.pdf")
    """
    from panelhouse.report import rendering

    name, study, output = options.name, options.study, options.output
    path = None if output is None else as_path(output)
    format = path.suffix.lower().removeprefix(".") if path else ""
    if path and format not in rendering.FORMATS:
        raise WarehouseError(f"Cannot tell the format of {path}. End its name in one of {listed(rendering.FORMATS)}.")
    with reading_marts(store) as connection:
        scope = read_scope(connection, study)
        chart = next((chart for chart in _charts(scope) if chart.name == name), None)
        rows = scope.rows(chart.sql) if chart else []
    if not (chart and rows):
        raise unknown("figure", name, figures(store, study), remedy="'panelhouse figure' lists them.")
    with rendering.styled():
        drawn = chart.draw(rows)
    if path:
        with replacing(store, path) as draft:
            draft.write_bytes(rendering.rendered(drawn, format))
    return drawn


def _charts(scope: Scope) -> Iterator[Chart]:
    return (each for section in SECTIONS for each in section.exhibits(scope) if isinstance(each, Chart))
