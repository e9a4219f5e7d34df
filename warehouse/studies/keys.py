"""Checking a TOML table against a signature, so that a study's keys are the methods' own parameters."""

from collections.abc import Callable, Collection, Mapping
from functools import cache
from inspect import Parameter, signature
from os import PathLike
from pkgutil import resolve_name
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, create_model

from panelhouse.analysis.errors import AnalysisError
from panelhouse.errors import WarehouseError, one_of, unknown
from panelhouse.names import OneOrMany, as_list


def _as_text(value: object) -> object:
    """A label may be a bare number or truth value, as in `case = 1`."""
    return str(value).lower() if isinstance(value, int | float) else value


_Text = Annotated[str, BeforeValidator(_as_text)]
_Texts = Annotated[list[_Text], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]

_CHOICES = {
    "method": "options.panels:METHODS",
    "protocols": "analysis.vocabulary:VALIDATIONS",
    "align": "analysis.vocabulary:Align",
    "scale": "inputs.cohorts:SCALES",
}
_EXPECTED = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a finite number",
    "bool_type": "true or false, without quotes",
    "list_type": "a list",
}
_EXAMPLES = {"where": '["site=Berlin"]', "minimum": '["score=0.3"]', "stratum_names": '["HIP=hippo*"]'}


def checked(
    function: Callable[..., Any], table: Mapping[str, Any], *, hidden: tuple[str, ...] = (), lists: tuple[str, ...] = ()
) -> dict[str, Any]:
    """The table as keyword arguments of `function`, which may not set `hidden` and may give several of `lists`."""
    model = _model(function, hidden, lists)
    for key in table:
        if key not in model.model_fields:
            raise unknown("key", key, model.model_fields)
    try:
        given = model.model_validate(table).model_dump(exclude_unset=True)
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0])
        if first["type"] == "missing":
            raise WarehouseError(f"The key '{key}' is missing. Add it.") from None
        expected = _EXPECTED.get(first["type"], first["msg"])
        if key in _EXAMPLES:
            expected += f", as in {_EXAMPLES[key]}"
        raise WarehouseError(f"The key '{key}' takes {expected}, not {first['input']!r:.60}.") from None
    for key, value in given.items():
        try:
            _check_choice(key, value)
        except (WarehouseError, AnalysisError) as error:
            raise WarehouseError(f"The key '{key}' has a wrong value. {error}") from None
    return given


@cache
def _model(function: Callable[..., Any], hidden: Collection[str], lists: Collection[str]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (_Texts if name in lists else _in_toml(each.annotation), ... if each.default is Parameter.empty else None)
        for name, each in signature(function).parameters.items()
        if name not in hidden
    }
    return create_model("Table", __config__=ConfigDict(strict=True, allow_inf_nan=False), **fields)


def _in_toml(annotation: Any) -> Any:
    """A path, table or classifier can only be text in a file."""
    if annotation == OneOrMany:
        return _Texts
    if annotation in (Any, str, str | None) or {Any, PathLike[str]} & set(get_args(annotation)):
        return _Text
    return annotation


def _check_choice(key: str, value: Any) -> None:
    if key in _CHOICES:
        for each in as_list(value):
            one_of("choice", each, resolve_name(f"panelhouse.{_CHOICES[key]}"))
    elif key == "classifier":
        from panelhouse.analysis.pipeline.models import classifier_name

        for each in as_list(value):
            if each.lower() != "all":
                classifier_name(each)
