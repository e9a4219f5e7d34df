"""Building the marts, and knowing when that is needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet

import duckdb

from panelhouse import names
from panelhouse.connections import set_for_values
from panelhouse.errors import WarehouseError, listed
from panelhouse.marts.dbt_runs import invoke, keep_users_tables
from panelhouse.marts.shipped import code_checksum, mart_names, model_files
from panelhouse.options.outputs import BuildOptions
from panelhouse.rows import checksum, column
from panelhouse.store import Connection, Store

_REMEDY = "Run 'panelhouse build --full-refresh'."

# A reading connection is one transaction, which the steps of a study share.
_found_built: WeakSet[Connection] = WeakSet()


def build(store: Store, options: BuildOptions | None = None) -> list[str]:
    """Have dbt bring the marts up to date. Results are never touched.

    Returns
    -------
    list of str
        The cohorts that were built.

    Examples
    --------
    >>> warehouse.build()
    """
    full_refresh = options is not None and options.full_refresh
    if not full_refresh and _is_up_to_date(store):
        return []
    with store.holding() as connection:
        if _is_built(connection) and not full_refresh:  # by the process that we waited for
            return []
        keep_users_tables(store, connection)
        is_incremental = is_current(connection) and not full_refresh
        stale = _unbuilt_cohorts(connection) if is_incremental else _all_cohorts(connection)
        if not is_incremental:
            connection.execute("delete from ph_raw.mart_builds")
        store.terminal.say("Building the marts with dbt.")
        scope = ["--select", "config.materialized:incremental"] if is_incremental else ["--full-refresh"]
        with set_for_values(connection):
            failure = invoke(store, connection, ["run", "--log-level", "none", "--no-write-json", *scope])
        if failure:
            raise WarehouseError(f"dbt could not build the marts of {store.path}: {failure}")
        with store.writing() as after:
            _finish(after)
    return stale


def update_marts(store: Store) -> None:
    """What `build` does, in one transaction and without dbt."""
    if not _is_up_to_date(store):
        _run_models(store)


def _run_models(store: Store) -> None:
    from panelhouse.marts.runner import Runner

    with store.writing_values() as connection:
        if _is_built(connection):  # by the process that we waited for
            return
        store.terminal.say("Building the marts.")
        is_incremental = is_current(connection)
        if not is_incremental:
            keep_users_tables(store, connection)
            _drop_models(connection)
            connection.execute("create schema if not exists ph_staging")
        # Scoring reads whole cohorts, so it goes before their fitted values take up memory until the commit.
        models = ["int_model_scores", *model_files()]
        try:
            Runner(connection, models, is_incremental=is_incremental).run()
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            raise WarehouseError(f"Could not build the marts of {store.path}: {error}. {_REMEDY}") from error
        _finish(connection)


def add_new_models(connection: Connection) -> None:
    """Score the cohorts with locked models, in the transaction that stores those."""
    from panelhouse.marts.runner import Runner

    if is_current(connection):  # or else the next build makes everything
        Runner(connection, ["int_model_limits", "int_model_scores"], is_incremental=True).run()


@contextmanager
def reading_marts(store: Store) -> Iterator[Connection]:
    """A read-only transaction in which every mart is whole and up to date."""
    built_for = None
    while True:
        with store.reading() as connection:
            if connection in _found_built or _is_built(connection):
                _found_built.add(connection)
                yield connection
                return
            wanted = names.versions(connection, "cohort")
        if wanted == built_for:
            raise WarehouseError(f"The marts of {store.path} stay out of date. {_REMEDY}")
        _run_models(store.for_queries())
        built_for = wanted


def is_current(connection: Connection) -> bool:
    """Whether this release's code made the marts, and all of them are still there."""
    return column(connection, "select project_checksum from ph_raw.mart_builds") == [_build_checksum(connection)]


def _build_checksum(connection: Connection) -> str:
    present = sorted(name for _, name, _ in _relations(connection) if name in model_files())
    return checksum(code_checksum(), present)


def _relations(connection: Connection) -> list[tuple[str, str, str]]:
    """The schema, name and kind of each table and view where dbt writes."""
    query = """select table_schema, table_name, if(table_type = 'VIEW', 'view', 'table') from information_schema.tables
        where table_catalog = current_database() and table_schema in ('main', 'ph_staging')"""
    return connection.execute(query).fetchall()


def _is_up_to_date(store: Store) -> bool:
    with store.reading() as connection:
        return _is_built(connection)


def _is_built(connection: Connection) -> bool:
    if not is_current(connection):
        return False
    return not (_unbuilt_cohorts(connection) or _has_outdated(connection) or _has_unscored_models(connection))


def _finish(connection: Connection) -> None:
    _drop_leftovers(connection)
    connection.execute("delete from ph_raw.mart_builds")
    connection.execute("insert into ph_raw.mart_builds values (?)", [_build_checksum(connection)])
    if unbuilt := _unbuilt_cohorts(connection):
        raise WarehouseError(f"The build left out {listed(unbuilt)}. {_REMEDY}")


def _drop_models(connection: Connection) -> None:
    for schema, name, kind in _relations(connection):
        is_mart = name in mart_names()
        if name in model_files() and is_mart == (schema == "main"):
            connection.execute(f"drop {kind} {schema}.{name}")


def _drop_leftovers(connection: Connection) -> None:
    """An earlier release's models, and the tables in which dbt stages a Python model outside its transaction."""
    from panelhouse.marts.settings import Materialized, model_settings

    stored = [name for name, model in model_settings().items() if model.materialized != Materialized.EPHEMERAL]
    for schema, name, kind in _relations(connection):
        model, is_staged, _ = name.partition("__dbt_")
        is_retired = schema == "ph_staging" and name.startswith(("stg_", "int_")) and name not in stored
        if name.isidentifier() and (is_retired or (is_staged and model in model_files())):
            connection.execute(f"drop {kind} {schema}.{name}")


def _all_cohorts(connection: Connection) -> list[str]:
    return [name for (name,) in connection.execute("select cohort from ph_raw.cohort_definitions").fetchall()]


def _unbuilt_cohorts(connection: Connection) -> list[str]:
    """A cohort that a replaced dataset has left without samples ends at `samples`."""
    query = f"""select cohort from ph_staging.stg_cohorts
        anti join ({_versions(connection, "intersect")}) using (cohort_version)
        anti join (
            select cohort_version from samples group by 1 having count(exclusion_code) = count(*)
        ) using (cohort_version)"""
    return [name for (name,) in connection.execute(query).fetchall()]


def _has_outdated(connection: Connection) -> bool:
    query = f"from ({_versions(connection, 'union')}) anti join ph_staging.stg_cohorts using (cohort_version)"
    return bool(connection.execute(query).fetchall())


def _has_unscored_models(connection: Connection) -> bool:
    if not column(connection, "select run_id from ph_history.models limit 1"):
        return False
    query = """select run_id from ph_staging.stg_models
        where run_id not in (select run_id from ph_staging.int_model_limits) or run_id in (
            select run_id from ph_staging.int_model_cohorts anti join ph_staging.int_model_scores using (scores_version)
        )"""
    return bool(column(connection, query))


def _versions(connection: Connection, operator: str) -> str:
    """Every table counts: a build that was cut short may have dropped a version that has since been defined again."""
    query = """select schema_name || '.' || table_name from duckdb_tables()
        where database_name = current_database() and schema_name in ('main', 'ph_staging')
        and table_name in ? and sql like '%cohort_version%'"""
    tables = column(connection, query, list(model_files()))
    return f" {operator} ".join(f"select cohort_version from {table}" for table in tables)
