"""Building the marts, and knowing when that is needed."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from panelhouse import names
from panelhouse.errors import WarehouseError, listed
from panelhouse.marts.dbt_runs import PROJECT, invoke
from panelhouse.store import Connection, Store

_PER_COHORT = (
    "samples",
    "cohort_features",
    "cohort_scales",
    "ph_staging.int_correction_designs",
    "corrections",
    "cohort_summaries",
)


def build(store: Store, *, full_refresh: bool = False) -> list[str]:
    """Bring the marts up to date, and return the cohorts that were built.

    Only new and changed cohorts are built, unless `full_refresh` is set. Results are never touched.
    """
    with store.reading() as connection:
        if _is_built(connection) and not full_refresh:
            return []
    with store.holding() as connection:
        if _is_built(connection) and not full_refresh:  # by the process that we waited for
            return []
        is_current = _is_current(connection) and not full_refresh
        stale = _unbuilt_cohorts(connection) if is_current else _all_cohorts(connection)
        if not is_current:
            connection.execute("delete from ph_raw.mart_builds")
        store.terminal.say("Building the marts with dbt.")
        scope = ["--select", "config.materialized:incremental"] if is_current else ["--full-refresh"]
        if failure := invoke(store, connection, ["run", "--log-level", "none", "--no-write-json", *scope]):
            raise WarehouseError(f"dbt could not build the marts of {store.path}: {failure}")
        with store.writing() as after:
            _drop_leftovers(after)
            after.execute("delete from ph_raw.mart_builds")
            after.execute("insert into ph_raw.mart_builds values (?)", [_project_checksum()])
            if unbuilt := set(_unbuilt_cohorts(after)).intersection(stale):
                raise WarehouseError(f"dbt left {listed(unbuilt)} unbuilt. Run 'panelhouse build --full-refresh'.")
    return stale


@contextmanager
def reading_marts(store: Store) -> Iterator[Connection]:
    """A read-only transaction in which every mart is whole and up to date."""
    built_for = None
    while True:
        with store.reading() as connection:
            if _is_built(connection):
                yield connection
                return
            wanted = names.versions(connection, "cohort")
        if wanted == built_for:
            raise WarehouseError(
                f"dbt left the marts of {store.path} out of date. Run 'panelhouse build --full-refresh'."
            )
        build(store)
        built_for = wanted


@cache
def model_files() -> dict[str, Path]:
    return {path.stem: path for path in (PROJECT / "models").rglob("*") if path.suffix in (".sql", ".py")}


@cache
def _project_checksum() -> str:
    files = sorted([*model_files().values(), *PROJECT.glob("macros/*.sql"), *PROJECT.rglob("*.yml")])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _is_built(connection: Connection) -> bool:
    return _is_current(connection) and not _unbuilt_cohorts(connection) and not _has_outdated(connection)


def _is_current(connection: Connection) -> bool:
    """Whether this release's models made the marts, and all of them are still there."""
    built = connection.execute("select project_checksum from ph_raw.mart_builds").fetchall()
    relations = connection.execute("select table_name from information_schema.tables").fetchall()
    return built == [(_project_checksum(),)] and set(model_files()) <= {name for (name,) in relations}


def _drop_leftovers(connection: Connection) -> None:
    """dbt stages a Python model's rows outside its transaction, under a name that it never uses again."""
    query = """select schema_name || '.' || table_name from duckdb_tables()
        where database_name = current_database() and regexp_full_match(schema_name || '.' || table_name, ?)"""
    staged = rf"(main|ph_staging)\.({'|'.join(model_files())})__dbt_\w+"
    for (table,) in connection.execute(query, [staged]).fetchall():
        connection.execute(f"drop table {table}")


def _all_cohorts(connection: Connection) -> list[str]:
    return [name for (name,) in connection.execute("select cohort from ph_raw.cohort_definitions").fetchall()]


def _unbuilt_cohorts(connection: Connection) -> list[str]:
    """A cohort that a replaced dataset has left without samples ends at `samples`."""
    query = f"""select cohort from ph_staging.stg_cohorts
        anti join ({_versions("intersect")}) using (cohort_version)
        anti join (
            select cohort_version from samples group by 1 having count(exclusion_reason) = count(*)
        ) using (cohort_version)"""
    return [name for (name,) in connection.execute(query).fetchall()]


def _has_outdated(connection: Connection) -> bool:
    query = f"from ({_versions('union')}) anti join ph_staging.stg_cohorts using (cohort_version)"
    return bool(connection.execute(query).fetchall())


def _versions(operator: str) -> str:
    """Every table counts: a build that was cut short may have dropped a version that has since been defined again."""
    return f" {operator} ".join(f"select cohort_version from {table}" for table in _PER_COHORT)
