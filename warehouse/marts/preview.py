"""The SQL models run for one cohort, so that `define` can check a definition before it commits."""

from panelhouse.marts.templates import Templates
from panelhouse.store import Connection


class Preview:
    """Makes each model that is asked for, and those it reads, a temporary relation of `connection`."""

    def __init__(self, connection: Connection, cohort: str) -> None:
        self._connection = connection
        self._cohort = cohort
        self._made: set[str] = set()
        self._templates = Templates(self.table)
        self.macro = self._templates.macro

    def table(self, model: str) -> str:
        """The name under which `model` can be queried. It has this cohort's rows only."""
        name = f"preview_{model}"
        if model not in self._made:
            query = self._templates.query(model)
            if model.startswith("stg_") and "cohort" not in self._connection.sql(query).columns:
                # Whole datasets, which must not be copied.
                self._connection.execute(f"create or replace temporary view {name} as {query}")
            else:
                statement = f"create or replace temporary table {name} as from ({query}\n) where cohort = ?"
                self._connection.execute(statement, [self._cohort])
            self._made.add(model)
        return name
