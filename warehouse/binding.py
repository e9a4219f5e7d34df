"""Making methods of functions that are imported on first use, because most take seconds to import."""

import inspect
import textwrap
from collections.abc import Callable
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast, overload

from panelhouse.options.declaration import Options
from panelhouse.store import Store

Arguments = ParamSpec("Arguments")
Declared = TypeVar("Declared", bound=Options)
Returned = TypeVar("Returned")


class Deferred:
    """Stands for a package, a module or a function by its dotted name, until the function is used."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, member: str) -> "Deferred":
        if member.startswith("_"):
            raise AttributeError(member)
        return Deferred(f"{self._name}.{member}")

    def __get__(self, instance: object, owner: type) -> Any:
        return self.imported().__get__(instance, owner)

    def imported(self) -> Any:
        module, _, function = self._name.rpartition(".")
        return resolve_name(f"{module}:{function}")


class Command(Generic[Arguments, Returned]):
    """`function(store, options)` as a method whose parameters are the fields of `options`."""

    def __init__(self, options: Callable[Arguments, Declared], function: Callable[[Store, Declared], Returned]) -> None:
        self.options = cast(type[Options], options)
        self._deferred = cast(Deferred, function)

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner, name

    @overload
    def __get__(self, instance: None, owner: type) -> Callable[Concatenate[Store, Arguments], Returned]: ...
    @overload
    def __get__(self, instance: Store, owner: type) -> Callable[Arguments, Returned]: ...
    def __get__(self, instance: Store | None, owner: type) -> Any:
        return self.method.__get__(instance, owner)

    @cached_property
    def function(self) -> Callable[[Store, Options], Returned]:
        return self._deferred.imported()

    @cached_property
    def method(self) -> Any:
        function, options = self.function, self.options

        def method(self: Store, /, *arguments: Any, **keywords: Any) -> Any:
            return function(self, options(*arguments, **keywords))

        first = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
        signature = inspect.Signature(
            [first, *options.signature().parameters.values()],
            return_annotation=inspect.signature(function).return_annotation,
        )
        vars(method)["__signature__"] = signature
        method.__module__, method.__name__ = self._owner.__module__, self._name
        method.__qualname__ = f"{self._owner.__qualname__}.{self._name}"
        method.__doc__ = _with_parameters(function, options)
        return method


def commands_of(owner: type[Store]) -> dict[str, Command[..., Any]]:
    """By the name of the method, in the order of their declaration. None of their functions is imported."""
    members = (member for base in reversed(owner.__mro__) for member in vars(base).items())
    return {name: member for name, member in members if isinstance(member, Command)}


def _with_parameters(function: Callable[..., Any], options: type[Options]) -> str:
    """The function's docstring, with a section of parameters before that of what it returns."""
    prose, heading, rest = str(inspect.getdoc(function)).partition("Returns\n-------")
    entries = [
        f"{name} : {each.form}\n{textwrap.indent(each.option.text, '    ')}"
        for name, each in options.declarations.items()
    ]
    return "\n".join([prose.rstrip(), "", "Parameters", "----------", *entries, "", heading + rest])
