"""Running dbt on a warehouse, and knowing when that is needed."""

import hashlib
import os
import threading
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from functools import cache
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

import panelhouse.dbt_project
from panelhouse import names
from panelhouse.errors import WarehouseError, listed
from panelhouse.store import Connection, Store

PROJECT = Path(panelhouse.dbt_project.__file__).parent

# dbt keeps its flags and its adapter in global state.
_one_at_a_time = threading.Lock()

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
        if failure := _invoke(store, connection, ["run", "--log-level", "none", "--no-write-json", *scope]):
            raise WarehouseError(f"dbt could not build the marts of {store.path}: {failure}")
        with store.writing() as after:
            _drop_leftovers(after)
            after.execute("delete from ph_raw.mart_builds")
            after.execute("insert into ph_raw.mart_builds values (?)", [_project_checksum()])
            if unbuilt := set(_unbuilt_cohorts(after)).intersection(stale):
                raise WarehouseError(f"dbt left {listed(unbuilt)} unbuilt. Run 'panelhouse build --full-refresh'.")
    return stale


def dbt(store: Store, *arguments: str) -> None:
    """Run any dbt command on this warehouse, as in `dbt("build", "--select", "samples")`.

    The project is the one given with `--project-dir`, else the current folder if `dbt_project` made it, else ours.
    """
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--project-dir", nargs="?", type=Path)
    known, rest = parser.parse_known_args(arguments)
    here = Path() if Path("dbt_packages", "panelhouse").exists() else PROJECT
    project = (known.project_dir or here).expanduser().resolve()
    if {"--version", "-V"} & set(rest):  # dbt's own answer asks a package index for newer releases
        print(f"dbt-core {version('dbt-core')}, dbt-duckdb {version('dbt-duckdb')}")
        return
    if {"--help", "-h"} & set(rest) or ("docs", "serve") in pairwise(rest) or rest[:1] == ["deps"]:
        failure = _run(store, "warehouse", project, rest)
    else:
        with store.holding() as connection:
            failure = _invoke(store, connection, rest, project)
    if failure:
        raise WarehouseError(f"dbt failed: {failure}")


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


def target_for(store: Store, connection: Connection) -> str:
    """The profile's target that can open this file."""
    from dbt.adapters.duckdb.credentials import DuckDBCredentials

    [(name,)] = connection.execute("select current_database()").fetchall()
    can_join = name == DuckDBCredentials.path_derived_database_name(store.path) and not set(name) & set("'\"")
    return "warehouse" if can_join else "attached"


def _invoke(store: Store, held: Connection, arguments: Sequence[str], project: Path = PROJECT) -> str | None:
    """Run dbt in this process, where it joins the `held` database. Returns what went wrong, if anything."""
    if target_for(store, held) == "warehouse":
        return _run(store, "warehouse", project, arguments)
    # Attaching the file again would mean letting go of the lock. An alias lasts only while the file is open.
    [(name,)] = held.execute("select replace(current_database(), '\"', '\"\"')").fetchall()
    held.execute(f'alter database "{name}" set alias to joined')
    try:
        return _run(store, "joined", project, arguments)
    finally:
        held.execute(f'alter database joined set alias to "{name}"')


def _run(store: Store, target: str, project: Path, arguments: Sequence[str]) -> str | None:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    # Some of dbt's commands change the current folder.
    with _one_at_a_time, _environment(store, target, project), chdir(Path.cwd()):
        try:
            outcome = dbtRunner().invoke(list(arguments))
        finally:
            DuckDBConnectionManager.close_all_connections()
    if isinstance(outcome.exception, KeyboardInterrupt):
        raise outcome.exception
    if outcome.success:
        return None
    results = getattr(outcome.result, "results", [])
    failed = [f"{r.node.name}: {r.message}" for r in results if r.status in ("error", "fail")]
    return "\n".join(failed) or str(outcome.exception)


@contextmanager
def _environment(store: Store, target: str, project: Path) -> Iterator[None]:
    import platformdirs

    cache_folder = Path(os.environ.get("PANELHOUSE_CACHE") or platformdirs.user_cache_dir("panelhouse"))
    scratch = cache_folder / "dbt" / hashlib.sha256(os.fsencode(f"{store.path}\0{project}")).hexdigest()[:16]
    settings = {
        "PANELHOUSE_DB": str(store.path),
        "DBT_TARGET": target,
        "DBT_PROJECT_DIR": str(project),
        "DBT_PROFILES_DIR": str(PROJECT),
        "DBT_TARGET_PATH": str(scratch),
        "DBT_LOG_PATH": str(scratch),
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    }
    before = dict(os.environ)
    for name in before:
        if name.startswith("DBT_"):  # they are meant for the user's other projects
            del os.environ[name]
    os.environ.update(settings)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
