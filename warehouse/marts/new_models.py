"""Adding a model that was just stored to the marts, without starting dbt."""

import runpy
from dataclasses import dataclass

from duckdb import DuckDBPyRelation as Relation

from panelhouse.marts.builds import is_current
from panelhouse.marts.shipped import model_files
from panelhouse.store import Connection


@dataclass(frozen=True)
class _IncrementalBuild:
    """What dbt passes to an intermediate Python model whose table exists."""

    connection: Connection
    this: str
    is_incremental: bool = True

    def ref(self, model: str) -> Relation:
        return self.connection.sql(f"from ph_staging.{model}")


def add_new_models(connection: Connection) -> None:
    """Run dbt's own Python models over the stored models, in the transaction that stores them."""
    if not is_current(connection):  # the next build makes everything
        return
    for name in ("int_model_limits", "int_model_scores"):
        table = f"ph_staging.{name}"
        model = runpy.run_path(str(model_files()[name]))["model"]
        connection.from_arrow(model(_IncrementalBuild(connection, table), connection)).insert_into(table)
