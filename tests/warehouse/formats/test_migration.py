"""An older file gains what is declared, and loses nothing."""

import os
import signal
import subprocess
import sys
from dataclasses import replace

import duckdb
import pandas as pd
import pytest

from panelhouse import WarehouseError
from panelhouse.inputs.cohorts import cohort_checksum
from panelhouse.rows import records
from panelhouse.schema import TABLES, declaration
from panelhouse.schema.creation import create_file
from panelhouse.schema.declaration import FLAG, NUMBER, NUMBERS, TEXT, TEXTS, DeclaredColumn, Earlier
from panelhouse.schema.format import FORMAT_VERSION
from tests.warehouse.durability.holders import is_locked, run_and_die
from tests.warehouse.formats.freeze import thawed
from tests.warehouse.synthetic import cohort_frame, rows

# Opens a warehouse, and is killed before its nth statement or else just after its commit.
KILLED = """
import os, sys, duckdb
from panelhouse import Warehouse
connection, left = duckdb.DuckDBPyConnection, iter(range(int(sys.argv[2]), -1, -1))
execute, commit = connection.execute, connection.commit
connection.execute = lambda *given: (next(left) or os.kill(os.getpid(), 9), execute(*given))[1]
connection.commit = lambda self: (commit(self), os.kill(os.getpid(), 9))
Warehouse(sys.argv[1]).sql("select 1")
"""


@pytest.fixture
def old(tmp_path):
    return thawed(1, tmp_path)


@pytest.fixture
def declare():
    """Adds a column to a declaration. Whatever a test declares is forgotten after it."""
    before = dict(TABLES)

    def add(table, name, column):
        TABLES[table] = replace(TABLES[table], columns=TABLES[table].columns | {name: column})

    yield add
    TABLES.clear()
    TABLES.update(before)


def as_it_is(path, query):
    with duckdb.connect(path, read_only=True) as connection:
        return connection.execute(query).fetchall()


def described_columns(path):
    query = "select schema_name, table_name, column_name, data_type, column_default, comment from duckdb_columns()"
    return set(as_it_is(path, f"{query} where not internal"))


def stored(path, columns):
    """What each table has in these columns."""
    with duckdb.connect(path, read_only=True) as connection:
        return {table: connection.table(table).select(*names).order("all").fetchall() for table, names in columns}


def stored_columns(path):
    query = """select schema_name || '.' || table_name as name, list('"' || column_name || '"') from duckdb_columns()
        where schema_name in ('ph_raw', 'ph_history') and table_name != 'warehouse_format'
        and table_oid in (select table_oid from duckdb_tables()) group by name"""
    return as_it_is(path, query)


def test_an_old_file_gains_all_that_a_new_one_has_and_keeps_every_value(old, tmp_path):
    columns = stored_columns(old.path)
    before, staleness = stored(old.path, columns), "select run_id, is_stale from runs order by 1"
    was_stale = as_it_is(old.path, staleness)
    assert rows(old, "select version, created_by from ph_raw.warehouse_format") == [(FORMAT_VERSION, "0.1.0")]
    create_file(tmp_path / "new.duckdb")
    assert described_columns(tmp_path / "new.duckdb") <= described_columns(old.path)
    assert all(comment for *_, comment in described_columns(tmp_path / "new.duckdb"))
    assert repr(stored(old.path, columns)) == repr(before)  # NaN differs from itself
    assert rows(old, staleness) == was_stale
    assert rows(old, "select view_name from duckdb_views() where view_name like '%own%'") == []

    upgraded = old.path.read_bytes()
    old.panels()
    assert old.path.read_bytes() == upgraded


def test_the_statistics_of_an_old_audit_stay_in_their_view(old):
    query = "select cohort, feature_id, difference, fdr, run_id, is_stale from differential_statistics order by all"
    before = as_it_is(old.path, query)
    assert before
    assert rows(old, query) == before


def test_old_cohorts_have_the_checksums_that_defining_them_now_would_give(old):
    """A new setting of a cohort needs an `Earlier` value."""
    with old.reading() as connection:
        definitions = records(connection, "from ph_raw.cohort_definitions")
        assert len(definitions) > 2
        for definition in definitions:
            query = "select * exclude (cohort) from ph_raw.{} where cohort = ?"
            rules = records(connection, query.format("cohort_rules"), definition["cohort"])
            corrections = records(connection, query.format("cohort_overrides"), definition["cohort"])
            assert definition.pop("checksum") == cohort_checksum(definition, rules, corrections)


def test_a_new_setting_changes_a_checksum_only_where_it_differs_from_the_earlier_value(declare):
    definition, rule = {"cohort": "c", "age_key": None}, {"purpose": "case", "key": "k", "pattern": "p"}
    before = cohort_checksum(definition, [rule], [])
    declare("ph_raw.cohort_definitions", "toy", DeclaredColumn(TEXT, "A toy.", Earlier("none")))
    declare("ph_raw.cohort_rules", "toy", DeclaredColumn(NUMBER, "A toy.", Earlier(None)))
    assert cohort_checksum(definition | {"toy": "none"}, [rule | {"toy": None}], []) == before
    assert cohort_checksum(definition | {"toy": "auto"}, [rule | {"toy": None}], []) != before
    assert cohort_checksum(definition | {"toy": "none"}, [rule | {"toy": 0}], []) != before


def test_a_file_of_todays_format_gains_a_column_or_table_from_its_declaration_alone(old, declare):
    old.panels()
    values = {"it's": TEXT, 0.1: NUMBER, True: FLAG, None: TEXT}
    earlier = [*values.items(), ([], TEXTS), (["a", "b'"], TEXTS), ([0.5], NUMBERS)]
    for number, (value, kind) in enumerate(earlier):
        declare("ph_history.panels", f"toy_{number}", DeclaredColumn(kind, "A toy.", Earlier(value)))
    declare("ph_history.metrics", "toy", DeclaredColumn(NUMBER, "A toy."))
    declaration.result("toys", "One row per toy.", latest_by="toy", toy=(TEXT, "A toy."))

    assert rows(old, "select distinct columns('^toy_') from panels") == [tuple(value for value, _ in earlier)]
    assert rows(old, "select distinct toy from metrics") == [(None,)]
    old.sql("insert into ph_history.toys values (1, 'ball')", write=True)
    assert rows(old, "select toy from toys") == [("ball",)]


def test_the_users_tables_and_views_survive_even_under_a_name_that_is_now_ours(old, declare, monkeypatch):
    with duckdb.connect(old.path) as own:
        own.execute("""
            create table notes as select 1 as a;
            create view my_metrics as select * from metrics;
            create table gone (a int); create view broken as from gone; drop table gone;
            create index mine on ph_history.metrics (run_id);
            alter table ph_raw.datasets add column remark varchar default 'mine';
            create table "Toys" as select 2 as a; create table toys_own_1 as select 3 as a;
            create view games as select 4 as a
        """)
        counted = own.execute("select count(*) from my_metrics").fetchall()
    declare("ph_history.metrics", "toy", DeclaredColumn(NUMBER, "A toy."))
    for name in ("toys", "games"):
        declaration.result(name, "One row per toy.", latest_by="toy", toy=(TEXT, "A toy."))
    said = []
    monkeypatch.setattr(old.terminal, "say", said.append)

    assert rows(old, "from notes, toys_own_2, toys_own_1, games_own_1") == [(1, 2, 3, 4)]
    assert rows(old, "select count(*) from my_metrics") == counted
    assert rows(old, "select distinct remark from ph_raw.datasets") == [("mine",)]
    assert rows(old, "select toy from toys union select toy from games") == []
    assert rows(old, "select count(*) from duckdb_views() where view_name = 'broken'") == [(1,)]
    assert "'toys_own_2'" in " ".join(said)


@pytest.mark.parametrize("statement", [20, 150, 10**6])
def test_a_killed_upgrade_is_there_whole_or_not_at_all_and_the_next_command_succeeds(old, tmp_path, statement):
    (tmp_path / "undisturbed").mkdir()
    undisturbed = thawed(1, tmp_path / "undisturbed")
    before = described_columns(old.path)
    metrics = rows(undisturbed, "from metrics order by all")
    after = described_columns(undisturbed.path)

    assert subprocess.run([sys.executable, "-c", KILLED, old.path, str(statement)]).returncode == -signal.SIGKILL
    assert described_columns(old.path) == (after if statement == 10**6 else before)
    assert rows(old, "from metrics order by all") == metrics
    assert described_columns(old.path) == after


def test_a_read_only_old_file_answers_queries_on_results_and_marts_and_stays_as_it_is(old, monkeypatch):
    run_and_die(old.path, "create table in_the_log as select 1")
    expression = as_it_is(old.path, "select count(*) from expression")
    before = {file: file.read_bytes() for file in old.path.parent.iterdir()}
    monkeypatch.setattr(os, "access", lambda path, mode: path != old.path)  # an administrator may write anywhere

    assert "given" in {panel.name for panel in old.panels()}
    assert rows(old, "from in_the_log") == [(1,)]
    assert old.sql("select count(*) from expression").to_numpy().tolist() == [list(expression[0])]
    assert len(pd.read_sql("select * from cohort_summaries", old.engine)) > 2
    with old.engine.connect() as connection, pytest.raises(Exception, match="read-only"):
        connection.exec_driver_sql("create table lost (a int)")
    for attempt in (lambda: old.select("first", name="p"), lambda: old.load_table(cohort_frame(1), name="d")):
        with pytest.raises(WarehouseError, match="read-only"):
            attempt()
    assert {file: file.read_bytes() for file in old.path.parent.iterdir()} == before


@pytest.mark.parametrize(("read_only", "version"), [(True, 1), (False, FORMAT_VERSION)])
def test_an_old_file_that_is_open_here_is_queried_and_keeps_its_lock(old, read_only, version):
    with duckdb.connect(old.path, read_only=read_only) as own:
        assert "given" in {panel.name for panel in old.panels()}
        assert own.execute("select version from ph_raw.warehouse_format").fetchall() == [(version,)]
        assert is_locked(old.path)
