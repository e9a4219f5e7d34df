"""Checking a TOML table against declared options, so that a study's keys are the methods' own parameters."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, create_model

from panelhouse.analysis.errors import AnalysisError
from panelhouse.errors import WarehouseError, unknown
from panelhouse.names import as_list
from panelhouse.options.declaration import Field, InStudy, Options


def _as_text(value: object) -> object:
    """A label may be a bare number or truth value, as in `case = 1`."""
    return str(value).lower() if isinstance(value, int | float) else value


_Text = Annotated[str, BeforeValidator(_as_text)]
_Texts = Annotated[list[_Text], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]

_EXPECTED = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a finite number",
    "bool_type": "true or false, without quotes",
    "list_type": "a list",
    "dict_type": "a table",
}


def keys_of(options: type[Options]) -> dict[str, Field]:
    """The options that a file may set."""
    return {key: field for key, field in options.declarations.items() if field.option.in_study is not InStudy.NOTHING}


def checked(options: type[Options], table: Mapping[str, Any]) -> dict[str, Any]:
    """The table as keyword arguments of `options`, except that a key which may have several values has a list."""
    fields = keys_of(options)
    for key in table:
        if key not in fields:
            raise unknown("key", key, fields)
    model = _model(options)  # type: ignore[arg-type]  # mypy takes no class for hashable
    try:
        given = model.model_validate(table).model_dump(exclude_unset=True)
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0])
        if first["type"] == "missing":
            raise WarehouseError(f"The key '{key}' is missing. Add it.") from None
        expected = _EXPECTED.get(first["type"], first["msg"])
        if fields[key].option.example:
            expected += f", as in {fields[key].option.example}"
        raise WarehouseError(f"The key '{key}' takes {expected}, not {first['input']!r:.60}.") from None
    for key, value in given.items():
        try:
            _check_choice(fields[key], value)
        except (WarehouseError, AnalysisError) as error:
            raise WarehouseError(f"The key '{key}' has a wrong value. {error}") from None
    return given


@cache
def _model(options: type[Options]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        key: (_in_toml(field), ... if field.option.is_required else None) for key, field in keys_of(options).items()
    }
    return create_model("Table", __config__=ConfigDict(strict=True, allow_inf_nan=False), **fields)


def _in_toml(field: Field) -> Any:
    if field.is_many or field.option.in_study in (InStudy.EACH, InStudy.ALTERNATIVES):
        return _Texts
    if field.is_mapping:
        return dict[str, Any]
    return _Text if field.is_text else field.given


def _check_choice(field: Field, value: Any) -> None:
    if field.option.choices is not None:
        for each in as_list(value):
            field.parse(each)
    elif field.name == "classifier":
        from panelhouse.analysis.models.classifiers import classifier_name

        for each in as_list(value):
            if each.lower() != "all":
                classifier_name(each)
