"""The command tree, and what all commands have in common."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from panelhouse.api import Warehouse
from panelhouse.binding import commands_of
from panelhouse.cli.parameters import options_from, parameters_of
from panelhouse.display import printable
from panelhouse.options.declaration import Declared, Options
from panelhouse.telling.next_steps import next_step

Database = Annotated[
    Path | None, typer.Option("--db", help="The warehouse. [default: $PANELHOUSE_DB or panelhouse.duckdb]")
]

_PLAIN: dict[str, Any] = {"rich_markup_mode": None, "no_args_is_help": True}
_COMMANDS = {command.options.command: command for command in commands_of(Warehouse).values()}
_first_words: list[str] = []


class _InOrderAdded(TyperGroup):
    """Typer would list the groups last."""

    def list_commands(self, ctx: Any) -> list[str]:
        return sorted(self.commands, key=_first_words.index)


app = typer.Typer(cls=_InOrderAdded, pretty_exceptions_enable=False, add_completion=False, **_PLAIN)
_groups = {"": app}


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


def call(warehouse: Warehouse, options: Options) -> Any:
    """What the method of the options' command returns."""
    return _COMMANDS[options.command].function(warehouse, options)


def add_group(name: str, help: str) -> None:
    """Add the first word of commands that have two."""
    _groups[name] = typer.Typer(help=help, **_PLAIN)
    app.add_typer(_groups[name], name=name)


def add(options: type[Declared], action: Callable[[Warehouse, Declared], Any] = call, **settings: Any) -> None:
    """Add the command that takes `options` and `--db`, and prints what `action` returns. `settings` are Typer's."""

    def run(context: typer.Context, db: Path | None, **typed: Any) -> None:
        warehouse = Warehouse(db or context.find_root().params["db"])
        sources = {name: context.get_parameter_source(name) for name in typed}
        given = {name: typed[name] for name, source in sources.items() if source and source.name != "DEFAULT"}
        asked = options_from(options, given)
        result = action(warehouse, asked)
        for each in result if isinstance(result, list) else [result]:
            if each is not None:
                print(each)
        if suggestion := next_step(warehouse, asked, result):
            print(f"\n{printable(suggestion)}")

    parameters = [
        *parameters_of(options),
        inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context),
        inspect.Parameter("db", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Database),
    ]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    help = str(inspect.getdoc(options))
    summary = help.splitlines()[0]  # whole, where the list of commands would cut it short
    group, _, name = options.command.rpartition(" ")
    _groups[group].command(name, help=help, short_help=summary, **settings)(run)
    _first_words.append(group or name)
