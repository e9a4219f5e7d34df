"""The project's templates rendered without dbt, with those of dbt's functions that they may use."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from panelhouse.marts.settings import variables
from panelhouse.marts.shipped import macro_files, model_files

_JINJA = jinja2.Environment(
    undefined=jinja2.StrictUndefined,
    extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
    loader=jinja2.FunctionLoader(lambda path: Path(path).read_text(encoding="utf-8")),
    bytecode_cache=jinja2.FileSystemBytecodeCache(pattern="panelhouse_%s.cache"),
)
_SOURCE_SCHEMAS = {"raw": "ph_raw", "loaded": "main", "results": "main"}
_REQUIRED: Any = object()


class Templates:
    """What one model can call. `ref` gives another model's name in SQL. Settings count only in the YAML files."""

    def __init__(self, ref: Callable[[str], str], *, this: str = "", is_incremental: bool = False) -> None:
        builtins = {
            "ref": lambda *names: ref(names[-1]),
            "source": lambda source, table: f'"{_SOURCE_SCHEMAS[source]}"."{table}"',
            "config": lambda *_, **__: "",
            "var": _variable,
            "env_var": os.environ.get,
            "is_incremental": lambda: is_incremental,
            "this": this,
            "execute": True,
        }
        self._context = {name: self.macro(name) for name in _macro_homes()} | builtins

    def macro(self, name: str) -> Callable[..., str]:
        """A macro may call one of any other file, so each finds the others only when it runs."""

        def call(*arguments: object, **options: object) -> str:
            module = _template(_macro_homes()[name]).make_module(self._context)
            return str(getattr(module, name)(*arguments, **options))

        return call

    def query(self, model: str) -> str:
        return _template(model_files()[model]).render(self._context)

    def render(self, text: str) -> str:
        return _JINJA.from_string(text).render(self._context)


@cache
def _macro_homes() -> dict[str, Path]:
    return {name: file for file in macro_files() for name in vars(_template(file).module) if not name.startswith("_")}


@cache
def _template(path: Path) -> jinja2.Template:
    return _JINJA.get_template(str(path))


def _variable(name: str, default: Any = _REQUIRED) -> Any:
    return variables()[name] if default is _REQUIRED else variables().get(name, default)
