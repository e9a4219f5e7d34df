"""The command tree, and what all commands have in common."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from panelhouse.api import Warehouse

_PLAIN: dict[str, Any] = {"rich_markup_mode": None, "no_args_is_help": True}
_ORDER_OF_USE = (
    *("demo", "load", "describe", "define", "pool", "select", "panel", "validate", "baseline", "compare", "audit"),
    *("sql", "report", "figure", "export", "predict", "init", "run", "remove", "build", "dbt", "dbt-project"),
)


class _InOrderOfUse(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return sorted(self.commands, key=_ORDER_OF_USE.index)


app = typer.Typer(cls=_InOrderOfUse, pretty_exceptions_enable=False, add_completion=False, **_PLAIN)
load = typer.Typer(help="Load a dataset, gene list, network or HGNC table.", **_PLAIN)
panel = typer.Typer(help="Enter a panel, or derive one from another.", **_PLAIN)
app.add_typer(load, name="load")
app.add_typer(panel, name="panel")


def option(help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar)


def argument(help: str, metavar: str | None = None) -> Any:
    return typer.Argument(help=help, metavar=metavar, show_default=False)


Database = Annotated[Path | None, option("The warehouse. [default: $PANELHOUSE_DB or panelhouse.duckdb]", "--db")]
Replace = Annotated[bool, option("Replace other content of this name; its results become stale.", "--replace")]
Seed = Annotated[int, option("Seed of everything random.")]
Threads = Annotated[int | None, option("Threads to use. [default: every core]")]
Scheduler = Annotated[str | None, option("Run on the Dask cluster at this address.", metavar="ADDRESS")]
Kind = Annotated[str | None, option("dataset, cohort, gene list, network, pool or panel, if the name is several.")]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(version("panelhouse"))
        raise typer.Exit


@app.callback()
def _root(
    db: Database = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    """Biomarker panels in a DuckDB warehouse: load, define, select, validate, query.

    Start with: panelhouse demo
    """


def command(group: typer.Typer, name: str, **settings: Any) -> Callable[[Callable[..., Any]], Callable[..., None]]:
    """Register a function whose first parameter is the warehouse. It gets `--db`, and its result is printed."""

    def register(function: Callable[..., Any]) -> Callable[..., None]:
        @wraps(function)
        def run(context: typer.Context, db: Path | None, **arguments: Any) -> None:
            result = function(Warehouse(db or context.find_root().params["db"]), **arguments)
            for each in result if isinstance(result, list) else [result]:
                if each is not None:
                    print(each)

        keyword = inspect.Parameter.KEYWORD_ONLY
        own = [each.replace(kind=keyword) for each in inspect.signature(function).parameters.values()][1:]
        added = [
            inspect.Parameter("context", keyword, annotation=typer.Context),
            inspect.Parameter("db", keyword, default=None, annotation=Database),
        ]
        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in [*own, *added]}
        summary = str(function.__doc__).splitlines()[0]  # whole, where the list of commands would cut it short
        return group.command(name, short_help=summary, **settings)(run)

    return register


def given(arguments: dict[str, Any]) -> dict[str, Any]:
    """A command's `locals()` as keyword arguments. What was not given takes the method's own default."""
    return {name: value for name, value in arguments.items() if name != "warehouse" and value is not None}
