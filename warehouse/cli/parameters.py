"""Declared options as Typer's parameters, and what was typed as options."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

import typer

from panelhouse.errors import WarehouseError
from panelhouse.names import pairs
from panelhouse.options.declaration import Declared, Field, Location, Options

_WORDS = {"true": True, "false": False, "none": None}


def parameters_of(options: type[Options]) -> list[Parameter]:
    return [
        Parameter(each.name, Parameter.KEYWORD_ONLY, default=_default(each), annotation=_annotation(each))
        for each in options.declarations.values()
        if each.option.is_on_command_line
    ]


def options_from(options: type[Declared], typed: Mapping[str, Any]) -> Declared:
    """What was not typed takes its declared default."""
    given = {}
    for name, value in typed.items():
        field = options.declarations[name]
        if value is not None:
            given[name] = _keywords(field.flag, value) if field.is_mapping else value
    return options(**given)


def _default(field: Field) -> Any:
    if field.option.is_required:
        return Parameter.empty
    return None if field.is_many or field.is_mapping else field.plain_default


def _annotation(field: Field) -> Any:
    kind, option = _type(field), field.option
    if field.is_positional:
        return Annotated[kind, typer.Argument(help=option.text, metavar=option.metavar, show_default=False)]
    flag = field.flag
    if kind in (bool, bool | None) and option.default is not False:
        flag = f"{flag}/--no-{flag.removeprefix('--')}"
    return Annotated[kind, typer.Option(flag, help=option.text, metavar=option.metavar)]


def _type(field: Field) -> Any:
    if field.is_many or field.is_mapping:
        return list[str]
    if field.option.location in (Location.FILE, Location.FOLDER):
        return Path
    return str if field.is_text else field.given


def _keywords(flag: str, texts: Iterable[str]) -> dict[str, Any]:
    keywords = {}
    for key, text in pairs(flag, texts):
        name = key.replace("-", "_")
        if name in keywords:
            raise WarehouseError(f"{flag} sets {name} twice. Give it once.")
        keywords[name] = _value(text)
    return keywords


def _value(text: str) -> Any:
    """A truth value, None or a finite number if it reads as one, and else the text."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    with suppress(ValueError):
        return int(text)
    with suppress(ValueError):
        if math.isfinite(float(text)):
            return float(text)
    return text
