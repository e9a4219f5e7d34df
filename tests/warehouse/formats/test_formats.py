import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import duckdb
import numpy as np
import pytest

from panelhouse import Warehouse, WarehouseError
from panelhouse.marts.builds import update_marts
from panelhouse.schema.creation import create_file
from panelhouse.schema.format import FORMAT_VERSION
from tests.warehouse.durability.holders import run_and_die
from tests.warehouse.formats.freeze import thawed
from tests.warehouse.marts.catalogue import everything
from tests.warehouse.synthetic import GENES, cohort_frame, rows

# Each column is read in full, and compared by its number of distinct values.
READ_ALL = """
import json, sys, duckdb
with duckdb.connect(sys.argv[1], read_only=True) as connection:
    names = connection.execute("select table_schema || '.' || table_name from information_schema.tables").fetchall()
    counts = "select count(*), count(distinct columns(*)) from "
    print(json.dumps([duckdb.__version__, {name: connection.execute(counts + name).fetchall() for (name,) in names}]))
"""


def read_all(path, **environment):
    command = [sys.executable, "-c", READ_ALL, path]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module", params=range(1, FORMAT_VERSION + 1))
def continued(request, tmp_path_factory):
    """A frozen warehouse after a new run, which rebuilds its marts, with what some tables held before."""
    warehouse = thawed(request.param, tmp_path_factory.mktemp("format"))
    with duckdb.connect(warehouse.path) as own:
        own.execute("create view on_a_table_that_grows as select * from ph_raw.warehouse_format")
    before = {table: rows(warehouse, f"from {table} order by all") for table in ("runs", "metrics", "predictions")}
    warehouse.select("second", name="new", method="svmfs", max_size=2, nested=False)
    return warehouse, before


def test_dbt_replaces_the_first_releases_marts_as_a_command_does(tmp_path):
    for name in ("ours", "theirs"):
        (tmp_path / name).mkdir()
    ours, theirs = thawed(1, tmp_path / "ours"), thawed(1, tmp_path / "theirs")
    update_marts(ours)
    theirs.build()
    assert everything(ours) == everything(theirs)


def test_a_frozen_file_reads_back(continued):
    warehouse, _ = continued
    values = warehouse.sql("from expression where cohort = 'first'")
    values = values.pivot(index="sample_id", columns="feature_id", values="value")
    np.testing.assert_allclose(values[GENES], np.log2(cohort_frame(1)[GENES][:48]))
    panels = {panel.name: panel for panel in warehouse.panels()}
    assert panels["given"].features == ("APOE", "CLU", "TNF", "IL6")
    assert {name for name, panel in panels.items() if panel.is_stale} == {"stale"}
    assert "removed" not in panels
    assert all(name in str(panel) for name, panel in panels.items())


def test_a_frozen_file_takes_a_new_run_and_keeps_its_old_ones(continued):
    warehouse, before = continued
    last = max(run[0] for run in before["runs"])
    assert rows(warehouse, "select run_id > ? from panels where panel = 'new'", last) == [(True,)]
    for table, held in before.items():
        assert held
        assert rows(warehouse, f"from {table} where run_id <= ? order by all", last) == held


def test_every_table_and_view_reads_in_duckdb_1(continued):
    warehouse, _ = continued
    query = "select tags['storage_version'] from duckdb_databases() where database_name = current_database()"
    assert rows(warehouse, query) == [("v1.2.0+",)]
    _, ours = read_all(warehouse.path)
    assert ours["main.gene_expression"][0][0] > 0
    if folder := os.environ.get("PANELHOUSE_OLD_DUCKDB"):  # as made by pip install --target
        version, theirs = read_all(warehouse.path, PYTHONPATH=folder)
        assert version.startswith("1.")
        assert theirs == ours


def test_the_schema_changes_only_with_the_format_version(tmp_path):
    def declared(warehouse):
        """dbt's models are rebuilt by each release, so they are no part of the format."""
        query = """select schema_name, table_name, sql from duckdb_tables()
            union all select schema_name, view_name, sql from duckdb_views() where not internal"""
        with duckdb.connect(warehouse.path, read_only=True) as connection:  # `Warehouse` would upgrade it
            return {(schema, name): sql for schema, name, sql in connection.execute(query).fetchall()}

    create_file(tmp_path / "new.duckdb")
    today, frozen = declared(Warehouse(tmp_path / "new.duckdb")), declared(thawed(FORMAT_VERSION, tmp_path))
    names = {*today, *(key for key in frozen if key[0] in ("ph_raw", "ph_history"))}
    changed = sorted(key for key in names if today.get(key) != frozen.get(key))
    assert not changed, "See 'Changing the format' in docs/architecture.md, and tests/warehouse/formats/freeze.py."


def newer(path, built):
    built.sql("update ph_raw.warehouse_format set version = version + 1", write=True)
    built.path.rename(path)


def newer_in_its_log(path, built):
    run_and_die(built.path.rename(path), "update ph_raw.warehouse_format set version = version + 1")


def foreign(path, built):
    with duckdb.connect(path) as connection:
        connection.execute("create table datasets as select 1")


def sqlite(path, built):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("create table datasets (a)")


NOT_OURS = "is not a panelhouse warehouse"
REFUSED = {
    "newer.duckdb": (newer, "Upgrade panelhouse"),
    "newer_in_its_log.duckdb": (newer_in_its_log, "Upgrade panelhouse"),
    "foreign.duckdb": (foreign, NOT_OURS),
    "foreign_with_log.duckdb": (lambda path, _: run_and_die(path, "create table t as select 1"), NOT_OURS),
    "sqlite.db": (sqlite, NOT_OURS),
    "table.csv": (lambda path, _: cohort_frame(1).to_csv(path), NOT_OURS),
    "table.parquet": (lambda path, _: cohort_frame(1).to_parquet(path), NOT_OURS),
    "text.duckdb": (lambda path, _: cohort_frame(1).to_csv(path), NOT_OURS),
    "empty.duckdb": (lambda path, _: path.touch(), NOT_OURS),
    "cut_short.duckdb": (lambda path, built: path.write_bytes(built.path.read_bytes()[:300_000]), "restore it"),
    "ph_raw.duckdb": (lambda path, built: built.path.rename(path), "Rename the file"),
    "ph_attributes.duckdb": (lambda path, built: built.path.rename(path), "Rename the file"),
}


@pytest.mark.parametrize("upgrade", [newer, newer_in_its_log])
def test_a_file_that_a_newer_release_upgrades_between_reading_and_writing_is_refused(built, upgrade):
    mine = Warehouse(built.path, quiet=True)
    mine.panels()
    upgrade(built.path, built)
    with pytest.raises(ValueError, match="Upgrade panelhouse"), mine.writing():
        pass


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_is_not_ours_to_write_is_refused_untouched(built, tmp_path, monkeypatch, name):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    make, message = REFUSED[name]
    make(tmp_path / name, built)
    monkeypatch.setenv("HOME", str(tmp_path))  # where DuckDB would put an extension
    warehouse, before = Warehouse(tmp_path / name, quiet=True), files()
    for attempt in (
        warehouse.describe,
        warehouse.build,
        warehouse.engine.connect,
        lambda: warehouse.load_table(cohort_frame(1), name="d"),
        lambda: warehouse.sql("create table t (a int)", write=True),
        lambda: warehouse.dbt("run"),
    ):
        with pytest.raises(WarehouseError, match=message):
            attempt()
    assert files() == before
