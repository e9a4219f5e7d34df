"""Making methods of functions that are imported on first use, because most take seconds to import."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from functools import cached_property
from importlib import import_module
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast, overload

from panelhouse.options.declaration import Options
from panelhouse.store import Store

Arguments = ParamSpec("Arguments")
Declared = TypeVar("Declared", bound=Options)
Returned = TypeVar("Returned")


class Deferred:
    """Stands for a module, or a function in it, until it is used."""

    def __init__(self, module: str, function: str = "") -> None:
        self._module, self._function = module, function

    def __getattr__(self, function: str) -> "Deferred":
        if function.startswith("_"):
            raise AttributeError(function)
        return Deferred(self._module, function)

    def __get__(self, instance: object, owner: type) -> Any:
        return self.load().__get__(instance, owner)

    def load(self) -> Any:
        return getattr(import_module(f"panelhouse.{self._module}"), self._function)


class Command(Generic[Arguments, Returned]):
    """`function(store, options)` as a method whose parameters are the fields of `options`."""

    def __init__(self, options: Callable[Arguments, Declared], function: Callable[[Store, Declared], Returned]) -> None:
        self.options = cast(type[Options], options)
        self._deferred = cast(Deferred, function)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, instance: None, owner: type) -> Callable[Concatenate[Store, Arguments], Returned]: ...
    @overload
    def __get__(self, instance: Store, owner: type) -> Callable[Arguments, Returned]: ...
    def __get__(self, instance: Store | None, owner: type) -> Any:
        return self.method.__get__(instance, owner)

    @cached_property
    def method(self) -> Any:
        function, options = self._deferred.load(), self.options

        def method(self: Store, /, *arguments: Any, **keywords: Any) -> Any:
            return function(self, options(*arguments, **keywords))

        first = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
        signature = inspect.Signature(
            [first, *options.signature().parameters.values()],
            return_annotation=inspect.signature(function).return_annotation,
        )
        helps = {name: each.option.text for name, each in options.declarations.items()}
        vars(method)["__signature__"] = signature
        method.__name__, method.__qualname__ = self.name, f"Warehouse.{self.name}"
        method.__doc__ = _with_parameters(function, helps)
        return method


def _with_parameters(function: Callable[..., Any], helps: Mapping[str, str]) -> str:
    lines = [f"{name}\n{textwrap.indent(text, '    ')}" for name, text in helps.items()]
    return "\n".join([str(inspect.getdoc(function)), "", "Parameters", "----------", *lines])
