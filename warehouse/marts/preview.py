"""The SQL models run for one cohort without dbt, so that `define` can check a definition before it commits."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from panelhouse.marts.shipped import PROJECT, macro_files, model_files
from panelhouse.store import Connection

_JINJA = jinja2.Environment(undefined=jinja2.StrictUndefined, extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
_SOURCE_SCHEMAS = {"raw": "ph_raw", "loaded": "main", "results": "main"}
_REQUIRED: Any = object()


class Preview:
    """Makes each model that is asked for, and those it reads, a temporary relation of `connection`.

    A model is rendered as in dbt's first build, with the project's macros and variables. Its `config` is ignored.
    """

    def __init__(self, connection: Connection, cohort: str) -> None:
        self._connection = connection
        self._cohort = cohort
        self._made: set[str] = set()
        self._macros: dict[str, Any] = {}
        self._builtins: dict[str, Any] = {
            "ref": lambda *names: self.table(names[-1]),
            "source": lambda source, table: f"{_SOURCE_SCHEMAS[source]}.{table}",
            "config": lambda *_, **__: "",
            "var": _variable,
            "env_var": os.environ.get,
            "is_incremental": lambda: False,
            "execute": True,
        }
        # A macro may call one of any other file, so each finds the others only when it runs.
        names = [name for file in macro_files() for name in vars(_template(file).module) if not name.startswith("_")]
        self._context = {name: self.macro(name) for name in names} | self._builtins
        for file in macro_files():
            self._macros |= vars(_template(file).make_module(self._context))

    def macro(self, name: str) -> Callable[..., str]:
        return lambda *arguments, **options: self._macros[name](*arguments, **options)

    def table(self, model: str) -> str:
        """The name under which `model` can be queried. It has this cohort's rows only."""
        name = f"preview_{model}"
        if model not in self._made:
            query = _template(model_files()[model]).render(self._context)
            if model.startswith("stg_") and "cohort" not in self._connection.sql(query).columns:
                # Whole datasets, which must not be copied.
                self._connection.execute(f"create or replace temporary view {name} as {query}")
            else:
                statement = f"create or replace temporary table {name} as from ({query}\n) where cohort = ?"
                self._connection.execute(statement, [self._cohort])
            self._made.add(model)
        return name


@cache
def _template(path: Path) -> jinja2.Template:
    return _JINJA.from_string(path.read_text(encoding="utf-8"))


def _variable(name: str, default: Any = _REQUIRED) -> Any:
    import yaml  # type: ignore[import-untyped, unused-ignore]

    declared = yaml.safe_load((PROJECT / "dbt_project.yml").read_bytes()).get("vars", {})
    variables = declared | declared.get("panelhouse", {})
    return variables[name] if default is _REQUIRED else variables.get(name, default)
