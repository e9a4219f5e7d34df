"""One declaration gives the method, the flags, the study keys and the record."""

import inspect
import json
from dataclasses import KW_ONLY, FrozenInstanceError

import pytest
import typer
from typer.testing import CliRunner

from panelhouse import Warehouse, WarehouseError
from panelhouse.analysis.vocabulary import Scale
from panelhouse.binding import commands_of
from panelhouse.cli import app
from panelhouse.cli.parameters import options_from, parameters_of
from panelhouse.options.declaration import Many, Options, Parsed, Record, declared, option
from panelhouse.options.panels import SelectOptions
from panelhouse.studies.keys import checked
from scripts.write_reference import commands


@declared
class ToyOptions(Options):
    command = "toy"

    cohort: str = option("The cohort.")
    _: KW_ONLY
    markers: Many = option("A marker.", default=(), flag="--marker")
    scale: Parsed[str, Scale] = option("{choices}.", default=Scale.NONE, choices=Scale)
    centre: bool = option("Centre the values.", default=True)
    max_depth: int | None = option("How deep.", default=None, record=Record.IF_GIVEN)


def typed(options, *arguments):
    made = []

    def run(**given):
        made.append(options_from(options, given))

    run.__signature__ = inspect.Signature(parameters_of(options))
    run.__annotations__ = {each.name: each.annotation for each in parameters_of(options)}
    program = typer.Typer()
    program.command()(run)
    CliRunner().invoke(program, arguments, catch_exceptions=False)
    return made[0]


def test_python_the_command_line_and_a_study_give_the_same_options():
    keys = {"cohort": "c", "markers": "IL6", "scale": "LOG2", "centre": False, "max_depth": 3}
    flags = ["c", "--marker", "IL6", "--scale", "LOG2", "--no-centre", "--max-depth", "3"]
    assert typed(ToyOptions, *flags) == ToyOptions(**checked(ToyOptions, keys)) == ToyOptions(**keys)
    assert ToyOptions(**keys).parameters() == keys | {"markers": ["IL6"], "scale": "log2"}


def test_what_is_left_out_takes_the_declared_default():
    assert typed(ToyOptions, "c") == ToyOptions("c")
    assert ToyOptions("c").parameters() == {"cohort": "c", "markers": [], "scale": "none", "centre": True}


def test_options_cannot_be_changed():
    with pytest.raises(FrozenInstanceError):
        ToyOptions("c").centre = False


@pytest.mark.parametrize(
    ("text", "value"),
    [("3", 3), ("-1e-3", -0.001), ("True", True), ("false", False), ("none", None), ("nan", "nan"), ("a=b", "a=b")],
)
def test_a_methods_option_is_read_as_what_it_looks_like(text, value):
    given = typed(SelectOptions, "c", "--name", "p", "--option", f"max-depth={text}").method_options
    assert repr(given) == repr({"max_depth": value})


@pytest.mark.parametrize(("texts", "message"), [(["depth"], "takes NAME=VALUE"), (["a=1", "a=2"], "sets a twice")])
def test_a_malformed_method_option_is_refused(texts, message):
    with pytest.raises(WarehouseError, match=f"--option {message}"):
        typed(SelectOptions, "c", "--name", "p", *(f"--option={text}" for text in texts))


def test_a_methods_option_reaches_the_method_and_the_record(built):
    select = ["--db", str(built.path), "select", "first", "--name=p", "--method=svmfs", "--max-size=1", "--no-nested"]
    assert "has no option depth" in str(CliRunner().invoke(app, [*select, "--option", "depth=3"]).exception)
    CliRunner().invoke(app, [*select, "--option", "score_features=false"], catch_exceptions=False)
    [parameters] = built.sql("select parameters from runs where kind = 'select'").parameters
    assert json.loads(parameters)["method_options"] == {"score_features": False}


def test_every_command_is_on_the_command_line():
    typeable = {name.removeprefix("panelhouse ") for name, _ in commands(typer.main.get_command(app))}
    assert {command.options.command for command in commands_of(Warehouse).values()} <= typeable
