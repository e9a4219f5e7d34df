"""Commands that run whole studies."""

from pathlib import Path
from typing import Annotated, Any

from panelhouse.api import Warehouse
from panelhouse.cli.app import Scheduler, Threads, app, argument, command, given, option
from panelhouse.display import printable


@command(app, "demo")
def demo(warehouse: Warehouse, threads: Threads = None) -> Any:
    """Select and validate a panel on a real Alzheimer's cohort. It needs no network.

    Example: panelhouse demo
    """
    return warehouse.demo(**given(locals()))


@command(app, "init")
def init(
    warehouse: Warehouse, file: Annotated[Path | None, argument("The file to write. [default: study.toml]")] = None
) -> Any:
    """Write a commented study file to start from.

    Example: panelhouse init arthritis.toml
    """
    return f"Wrote {warehouse.init(**given(locals()))}. Edit it, then give it to 'panelhouse run'."


@command(app, "run")
def run(
    warehouse: Warehouse,
    study: Annotated[str, argument("A TOML file, or long2016 or ravetti2008.")],
    data: Annotated[Path | None, option("The folder of its files. [default: the study's]", metavar="DIR")] = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> Any:
    """Run a whole study. Running it again does only what has changed.

    Example: panelhouse run ravetti2008 --data downloads
    """
    outcome = warehouse.run(**given(locals()))
    from panelhouse.studies.result import command_line  # too heavy for --help

    return [outcome, printable(f"For its report: {command_line('report', outcome.name, warehouse=warehouse.path)}")]
