"""Making the shipped models in one transaction, as dbt would, without the seconds that dbt takes to start."""

import re
import runpy
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from panelhouse.marts.settings import Materialized, ModelSettings, model_settings
from panelhouse.marts.shipped import model_files
from panelhouse.marts.templates import Templates
from panelhouse.schema.migration import describe
from panelhouse.store import Connection

_OPENING_WITH = re.compile(r"(?:\s|--.*\n)*with\b")


class Runner:
    """Makes each of the models in `selected` once, in that order but after those of them that it reads.

    An incremental run finds every model there, and only adds to the tables. Any other run finds none.
    """

    def __init__(self, connection: Connection, selected: Iterable[str], *, is_incremental: bool) -> None:
        self._connection = connection
        self._pending = list(dict.fromkeys(selected))
        self._is_incremental = is_incremental

    def run(self) -> None:
        for name in self._pending.copy():
            if model_settings()[name].materialized == Materialized.INCREMENTAL or not self._is_incremental:
                self._make(name)

    def relation(self, name: str) -> Relation:
        """What `dbt.ref` gives a Python model."""
        ctes: dict[str, str] = {}
        query = f"select * from {self._ref(name, ctes)}"
        return self._connection.sql(_with_ctes(query, ctes))

    def _make(self, name: str) -> None:
        model = model_settings()[name]
        if name not in self._pending or model.materialized == Materialized.EPHEMERAL:
            return
        self._pending.remove(name)
        if model_files()[name].suffix == ".py":
            self._run_python(name, model)
        else:
            self._run_sql(name, model)
        if model.post_hook:
            self._connection.execute(self._templates(model, {}).render(model.post_hook))
        if not self._is_incremental and model.materialized != Materialized.TABLE_FUNCTION:
            kind = "view" if model.materialized == Materialized.VIEW else "table"
            describe(self._connection, kind, model.relation, model.description, model.columns)

    def _run_sql(self, name: str, model: ModelSettings) -> None:
        ctes: dict[str, str] = {}
        query = _with_ctes(self._templates(model, ctes).query(name), ctes)
        if model.materialized == Materialized.INCREMENTAL:
            self._store(model, query)
        elif self._is_incremental:
            return
        elif model.materialized == Materialized.VIEW:
            self._connection.execute(f"create view {model.relation} as ({query}\n)")
        else:
            signature = f"{model.relation}({', '.join(model.parameters)})"
            self._connection.execute(f"create or replace function {signature} as table ({query}\n)")

    def _run_python(self, name: str, model: ModelSettings) -> None:
        """A stream reads from this connection as it goes, so each of its blocks is stored by a statement of its own."""
        function = runpy.run_path(str(model_files()[name]))["model"]
        rows = function(_PythonContext(self.relation, model.relation, self._is_incremental), self._connection)
        self._connection.register("incoming", pa.Table.from_batches([], rows.schema))
        self._store(model, "from incoming")
        for block in rows if isinstance(rows, pa.RecordBatchReader) else [rows]:
            self._connection.register("incoming", block)
            self._connection.execute(f"insert into {model.relation} from incoming")
        self._connection.unregister("incoming")

    def _store(self, model: ModelSettings, query: str) -> None:
        start = f"insert into {model.relation}" if self._is_incremental else f"create table {model.relation} as"
        self._connection.execute(f"{start} ({query}\n)")

    def _templates(self, model: ModelSettings, ctes: dict[str, str]) -> Templates:
        is_incremental = self._is_incremental and model.materialized == Materialized.INCREMENTAL
        return Templates(lambda name: self._ref(name, ctes), this=model.relation, is_incremental=is_incremental)

    def _ref(self, name: str, ctes: dict[str, str]) -> str:
        """The model's name in SQL. An ephemeral one joins `ctes`, after those that it reads."""
        model = model_settings()[name]
        if model.materialized != Materialized.EPHEMERAL:
            self._make(name)
            return model.relation
        cte = f"__dbt__cte__{name}"
        if cte not in ctes:
            ctes[cte] = self._templates(model, ctes).query(name)
        return cte


@dataclass(frozen=True)
class _PythonContext:
    """What dbt passes to a Python model."""

    ref: Callable[[str], Relation]
    this: str
    is_incremental: bool


def _with_ctes(query: str, ctes: dict[str, str]) -> str:
    if not ctes:
        return query
    clause = ", ".join(f"{name} as ({body}\n)" for name, body in ctes.items())
    opening = _OPENING_WITH.match(query)
    return f"with {clause}, {query[opening.end() :]}" if opening else f"with {clause} {query}"
