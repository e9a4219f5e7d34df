"""The commands that do more in a terminal than print what their method returns, with the options that adds."""

import sys
from dataclasses import KW_ONLY, replace
from pathlib import Path

import typer

from panelhouse.api import Warehouse
from panelhouse.cli.app import call
from panelhouse.display import Table, printable
from panelhouse.errors import WarehouseError
from panelhouse.options.declaration import Location, Options, declared, option
from panelhouse.options.inputs import RemoveOptions
from panelhouse.options.outputs import BuildOptions, FigureOptions, ReportOptions
from panelhouse.options.studies import InitOptions


@declared
class SqlArguments(Options):
    """Run a query, read-only unless asked.

    Example: panelhouse sql "select * from metrics where metric = 'auc'" --format csv
    """

    command = "sql"

    query: str = option("DuckDB SQL.")
    _: KW_ONLY
    format: str | None = option("table, csv, json or parquet. [default: table, or by --output]", default=None)
    output: Path | None = option("Write to this file.", default=None, location=Location.FILE)
    write: bool = option("Let the query change the warehouse.", default=False)


def sql(warehouse: Warehouse, options: SqlArguments) -> None:
    warehouse.sql_to(options.query, options.output or sys.stdout, format=options.format, write=options.write)


def report(warehouse: Warehouse, options: ReportOptions) -> str:
    return printable(str(call(warehouse, options)))


@declared
class FigureArguments(FigureOptions):
    """List the report's figures, or save one.

    Example: panelhouse figure scores --output scores.pdf
    """

    name: str = option("The figure. [default: list them]", default="")


def figure(warehouse: Warehouse, options: FigureArguments) -> Table | str:
    if not (options.name or options.output):
        return Table(["figure", "title"], list(warehouse.figures(options.study).items()))
    if not (options.name and options.output):
        raise WarehouseError("Give a figure's name and --output FILE to save it, or neither to list the figures.")
    call(warehouse, options)
    return printable(str(options.output))


def init(warehouse: Warehouse, options: InitOptions) -> str:
    return f"Wrote {call(warehouse, options)}. Edit it, then give it to 'panelhouse run'."


@declared
class RemoveArguments(RemoveOptions):
    __doc__ = RemoveOptions.__doc__

    _: KW_ONLY
    yes: bool = option("Do not ask.", default=False)


def remove(warehouse: Warehouse, options: RemoveArguments) -> object:
    removal = call(warehouse, replace(options, confirm=options.yes or _ask))
    if not removal.is_done:
        raise WarehouseError("Nothing was removed. Answer y, or give --yes.")
    return removal


def _ask(plan: object) -> bool:
    print(plan)
    try:
        return typer.confirm("Go on?")
    except typer.Abort:
        return False


def build(warehouse: Warehouse, options: BuildOptions) -> str:
    built = call(warehouse, options)
    return f"Built {', '.join(built)}." if built else "The marts are up to date."


@declared
class DbtArguments(Options):
    """Run any dbt command on the warehouse. -h gives dbt's own help.

    Example: panelhouse dbt test --select samples
    """

    command = "dbt"

    arguments: list[str] = option("Passed on to dbt.", metavar="ARGS...")


def dbt(warehouse: Warehouse, options: DbtArguments) -> None:
    warehouse.dbt(*options.arguments)
