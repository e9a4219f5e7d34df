"""Commands that build and query."""

import sys
from pathlib import Path
from typing import Annotated, Any

from panelhouse.api import Warehouse
from panelhouse.cli.app import app, argument, command, option


@command(app, "build")
def build(
    warehouse: Warehouse,
    full_refresh: Annotated[bool, option("Rebuild every cohort.", "--full-refresh")] = False,
) -> Any:
    """Build the dbt marts of new and changed cohorts. Other commands do so when they need to.

    Example: panelhouse build
    """
    built = warehouse.build(full_refresh=full_refresh)
    return f"Built {', '.join(built)}." if built else "The marts are up to date."


@command(app, "dbt", context_settings={"ignore_unknown_options": True})
def dbt(warehouse: Warehouse, arguments: Annotated[list[str], argument("Passed on to dbt.", "ARGS...")]) -> Any:
    """Run any dbt command on the warehouse. -h gives dbt's own help.

    Example: panelhouse dbt test --select samples
    """
    return warehouse.dbt(*arguments)


@command(app, "dbt-project")
def dbt_project(
    warehouse: Warehouse, directory: Annotated[Path | None, argument("Where to start it.", "[DIR]")] = None
) -> Any:
    """Start a dbt project on top of panelhouse's. Without DIR, print the folder of panelhouse's own.

    Example: panelhouse dbt-project my_models
    """
    return warehouse.dbt_project(directory)


@command(app, "sql")
def sql(
    warehouse: Warehouse,
    query: Annotated[str, argument("DuckDB SQL.")],
    format: Annotated[str | None, option("table, csv, json or parquet. [default: table, or by --output]")] = None,
    output: Annotated[Path | None, option("Write to this file.")] = None,
    write: Annotated[bool, option("Let the query change the warehouse.", "--write")] = False,
) -> Any:
    """Run a query, read-only unless asked.

    Example: panelhouse sql "select * from metrics where metric = 'auc'" --format csv
    """
    return warehouse.sql_to(query, output or sys.stdout, format=format, write=write)
