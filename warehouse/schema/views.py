"""The views that give tables their bare names."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from panelhouse.schema.declaration import TABLES, DeclaredTable, Parent

_WRITTEN = re.compile(r"((?:^--.*\n)+)create view (\S+) as\n([^;]+);", re.MULTILINE)
_COLUMN_COMMENT = re.compile(r"^-- `(\w+)`: (.+)$", re.MULTILINE)


class View(NamedTuple):
    """A column that `columns` does not describe is described as in the relations that the query reads."""

    name: str
    query: str
    summary: str
    columns: dict[str, str]


def written_views() -> Iterator[View]:
    """Those of the SQL files, which show what was loaded and what runs depend on."""
    for file in sorted(Path(__file__).with_name("sql").glob("*.sql")):
        for comment, name, query in _WRITTEN.findall(file.read_text(encoding="utf-8")):
            summary = " ".join(_COLUMN_COMMENT.sub("", comment).replace("--", "").split())
            yield View(name, query, summary, dict(_COLUMN_COMMENT.findall(comment)))


def views() -> Iterator[View]:
    """Each view after those that it reads."""
    yield from written_views()
    for table in TABLES.values():
        summary = f"{table.description} From the latest run; {table.qualified_name} has all."
        if table.latest_by:
            yield View(table.name, _latest(table), summary, {})
        elif table.parent:
            yield View(table.name, _details(table, table.parent), summary, {})


def _latest(table: DeclaredTable) -> str:
    is_kept = (
        """where not exists (
            select 1 from ph_raw.panel_removals as removals
            where removals.panel = stored.panel and removals.last_run_id >= stored.run_id
        )"""
        if "panel" in table.columns
        else ""
    )
    # An upgraded table has its new columns last, but its view has them in their declared places.
    columns = ", ".join(f'stored."{name}"' for name in table.columns)
    return f"""select {columns}, runs.is_stale
        from {table.qualified_name} as stored
        inner join runs on stored.run_id = runs.run_id
        {is_kept}
        qualify stored.run_id = max(stored.run_id) over (partition by {table.latest_by})"""


def _details(table: DeclaredTable, parent: Parent) -> str:
    keys = ["run_id", *parent.keys]
    own = [f'stored."{name}"' for name in table.columns if name not in keys]
    carried = [f"parent.{name}" for name in parent.carried.split(", ")]
    return f"""select {", ".join([*carried, *own, *(f"stored.{key}" for key in keys)])}, parent.is_stale
        from {table.qualified_name} as stored
        inner join {parent.name} as parent using ({", ".join(keys)})"""
