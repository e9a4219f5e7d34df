"""The SQL models run for one cohort without dbt, so that `define` can check a definition before it commits."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from panelhouse.marts.builds import model_files
from panelhouse.marts.dbt_runs import PROJECT
from panelhouse.store import Connection


class Preview:
    """Makes each model that is asked for, and those it reads, a temporary table of `connection`."""

    def __init__(self, connection: Connection, cohort: str) -> None:
        self._connection = connection
        self._cohort = cohort
        self._made: set[str] = set()
        self._context: dict[str, Any] = {
            "ref": self.table,
            "source": lambda source, table: f"ph_{source}.{table}",
            "is_incremental": lambda: False,
        }
        for file in ("text.sql", "per_cohort.sql"):
            macros = _template(PROJECT / "macros" / file).make_module(self._context)
            self._context |= {name: macro for name, macro in vars(macros).items() if not name.startswith("_")}

    def macro(self, name: str) -> Callable[..., str]:
        return self._context[name]

    def table(self, model: str) -> str:
        """The name under which `model` can be queried."""
        if model not in self._made:
            query = _template(model_files()[model]).render(self._context)
            self._connection.execute(
                f"create or replace temporary table preview_{model} as from ({query}) where cohort = ?",
                [self._cohort],
            )
            self._made.add(model)
        return f"preview_{model}"


@cache
def _template(path: Path) -> jinja2.Template:
    return jinja2.Template(path.read_text(encoding="utf-8"))
