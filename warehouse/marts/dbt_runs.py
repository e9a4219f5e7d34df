"""Running dbt on a warehouse, inside this process."""

import gc
import hashlib
import os
import threading
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any

from panelhouse.errors import WarehouseError
from panelhouse.marts.shipped import PROJECT, mart_names
from panelhouse.rows import column
from panelhouse.schema.attribute_views import quoted
from panelhouse.schema.migration import make_room
from panelhouse.store import Connection, Store

# dbt keeps its flags and its adapter in global state.
_one_at_a_time = threading.Lock()

# Parsing the shipped project takes longer than building a cohort, and depends on the database's name alone.
_manifests: dict[str, Any] = {}


@contextmanager
def _rare_collections() -> Iterator[None]:
    """dbt makes millions of small objects that last, and searching them for cycles took a sixth of a build."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def dbt(store: Store, *arguments: str) -> None:
    """Run any dbt command on this warehouse.

    The project is the one given with `--project-dir`, else the current folder if `dbt_project` made it, else ours.

    Parameters
    ----------
    arguments
        The words that follow `dbt` on its command line.

    Returns
    -------
    None
        dbt prints its own output, and a failure raises `WarehouseError`.

    Examples
    --------
    >>> warehouse.dbt("test", "--select", "samples")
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
            keep_users_tables(store, connection)
            failure = invoke(store, connection, rest, project)
    if failure:
        raise WarehouseError(f"dbt failed: {failure}")


def keep_users_tables(store: Store, held: Connection) -> None:
    """dbt would replace whatever has a mart's name. It describes what it makes, columns too, as it commits."""
    query = """select table_name from duckdb_columns()
        join (
            select table_oid, comment as summary from duckdb_tables()
            union all select view_oid, comment from duckdb_views()
        ) using (table_oid)
        where database_name = current_database() and schema_name = 'main'
        group by table_name having count(summary) > 0 and count(comment) > 0"""
    described = column(held, query)
    store.tell_of_renaming(make_room(held, [name for name in mart_names() if name not in described]))


def target_for(store: Store, connection: Connection) -> str:
    """The profile's target that can open this file."""
    from dbt.adapters.duckdb.credentials import DuckDBCredentials

    [(name,)] = connection.execute("select current_database()").fetchall()
    can_join = name == DuckDBCredentials.path_derived_database_name(store.path) and not set(name) & set("'\"")
    return "warehouse" if can_join else "attached"


@_rare_collections()
def invoke(store: Store, held: Connection, arguments: Sequence[str], project: Path | None = None) -> str | None:
    """Run dbt where it joins the `held` database. Returns what went wrong, if anything.

    Without a `project` it is the shipped one, which is parsed once for each name of a database.
    """
    [(name,)] = held.execute("select current_database()").fetchall()
    settings = project or PROJECT, arguments, None if project else name
    if target_for(store, held) == "warehouse":
        return _run(store, "warehouse", *settings)
    # Attaching the file again would mean letting go of the lock. An alias lasts only while the file is open.
    held.execute(f"alter database {quoted(name)} set alias to joined")
    try:
        return _run(store, "joined", *settings)
    finally:
        held.execute(f"alter database joined set alias to {quoted(name)}")


def _run(store: Store, target: str, project: Path, arguments: Sequence[str], database: str | None = None) -> str | None:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    key = f"{target} {database}"
    # Some of dbt's commands change the current folder.
    with _one_at_a_time, _environment(store, target, project), chdir(Path.cwd()):
        try:
            if database and not _manifests.get(key):
                parsed = dbtRunner().invoke(["parse", "--log-level", "none", "--no-write-json"])
                if isinstance(parsed.exception, KeyboardInterrupt):
                    raise parsed.exception
                _manifests[key] = parsed.result
            # Compiling marks a model as having its ephemeral inputs, so a second run would leave them out.
            manifest = _manifests[key].deepcopy() if _manifests.get(key) else None
            outcome = dbtRunner(manifest=manifest).invoke(list(arguments))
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
    from panelhouse.loaders.cache import cache_folder

    scratch = cache_folder() / "dbt" / hashlib.sha256(os.fsencode(f"{store.path}\0{project}")).hexdigest()[:16]
    try:
        scratch.mkdir(parents=True, exist_ok=True)
        (scratch / "dbt.log").touch()
    except OSError as error:
        raise WarehouseError(
            f"dbt cannot keep its files in {scratch}: {error.strerror}. Set PANELHOUSE_CACHE to a writable folder."
        ) from None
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
