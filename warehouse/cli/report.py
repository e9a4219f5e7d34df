"""Commands that write the report and its figures."""

from pathlib import Path
from typing import Annotated, Any

from panelhouse.api import Warehouse
from panelhouse.cli.app import app, argument, command, given, option
from panelhouse.display import Table, printable
from panelhouse.errors import WarehouseError


@command(app, "report")
def report(
    warehouse: Warehouse,
    study: Annotated[str | None, argument("A study that has run. [default: the whole warehouse]")] = None,
    output: Annotated[Path | None, option("The HTML file to write. [default: report.html]")] = None,
) -> Any:
    """Write the results as one self-contained HTML file, and print its path.

    Example: panelhouse report ravetti2008 --output ravetti.html
    """
    return printable(str(warehouse.report(**given(locals()))))


@command(app, "figure")
def figure(
    warehouse: Warehouse,
    name: Annotated[str | None, argument("The figure. [default: list them]")] = None,
    study: Annotated[str | None, option("Draw only this study's cohorts and panels.")] = None,
    output: Annotated[Path | None, option("The .svg, .pdf or .png file to write.")] = None,
) -> Any:
    """List the report's figures, or save one.

    Example: panelhouse figure scores --output scores.pdf
    """
    if name is None and output is None:
        return Table(["figure", "title"], list(warehouse.figures(study).items()))
    if name is None or output is None:
        raise WarehouseError("Give a figure's name and --output FILE to save it, or neither to list the figures.")
    warehouse.figure(name, study=study, output=output)
    return printable(str(output))
