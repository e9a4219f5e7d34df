"""A process that has the file open keeps its lock, whatever it then asks of panelhouse."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from panelhouse import Warehouse, WarehouseError
from tests.warehouse.durability.holders import is_locked
from tests.warehouse.synthetic import LABELS, cohort_frame, rows

MODEL = Path(__file__).parents[1] / "models" / "format1" / "synthetic_auto.json"


def attached(path, options=""):
    connection = duckdb.connect()
    connection.execute(f"attach '{path}' as mine {options}")
    return connection


def named(path, how):
    """The same file under another name."""
    other = path.with_name("other.duckdb")
    if how == "symbolic link":
        other.symlink_to(path)
    elif how == "hard link":
        other.hardlink_to(path)
    else:
        return path.parent / ".." / path.parent.name / path.name
    return other


OPENERS = {
    "connect": duckdb.connect,
    "connect read-only": lambda path: duckdb.connect(path, read_only=True),
    "attach": attached,
    "attach read-only": lambda path: attached(path, "(read_only)"),
}
NAMES = ["detour", "symbolic link", "hard link"]


def test_a_load_by_another_process_is_not_erased_by_one_that_attached_the_file_and_was_refused(built, tmp_path):
    cohort_frame(3).to_csv(tmp_path / "third.csv", index=False)
    command = [sys.executable, "-m", "panelhouse", "load", "table", "third.csv", "--name", "third"]
    with attached(built.path) as own:
        with pytest.raises(WarehouseError, match="detach"):
            built.describe()
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as other:
            was_kept_out = any(line.startswith("Waiting for") for line in other.stderr)
            own.execute("create table mine.main.notes as select 1 as x")
            own.close()
            other.communicate()
    assert was_kept_out
    assert rows(built, "select dataset from datasets order by 1") == [("first",), ("second",), ("third",)]
    assert rows(built, "from notes") == [(1,)]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("opener", OPENERS)
def test_a_connection_under_any_name_is_joined_or_refused_and_keeps_its_lock(built, opener, name):
    can_read = opener.startswith("connect") and name != "hard link"
    attempts = [
        (can_read, lambda: built.sql("from samples")),
        (can_read and opener == "connect", lambda: built.sql("create table t (a int)", write=True)),
        (can_read and opener == "connect", lambda: built.engine.connect().close()),
    ]
    with OPENERS[opener](named(built.path, name)):
        for is_possible, attempt in attempts:
            if is_possible:
                attempt()
            else:
                with pytest.raises(WarehouseError, match="Close or detach"):
                    attempt()
        assert is_locked(built.path)
    assert not is_locked(built.path)


@pytest.mark.parametrize("name", NAMES)
def test_an_open_warehouse_is_refused_as_any_input_or_output_and_keeps_its_lock(built, name):
    file = named(built.path, name)
    attempts = [
        lambda: built.load_table(file, name="d"),
        lambda: built.load_table(cohort_frame(1), name="d", samples=file),
        lambda: built.load_table(cohort_frame(1), name="d", features=file),
        lambda: built.load_geo(file, name="d"),
        lambda: built.load_genes(file, name="d"),
        lambda: built.load_network(file, name="d"),
        lambda: built.load_hgnc(file),
        lambda: built.define("first", **LABELS, overrides=file),
        lambda: built.run(file),
        lambda: built.predict(file, cohort_frame(1)),
        lambda: built.predict(MODEL, file),
        lambda: built.sql_to("select 1", file),
        lambda: built.sql(f"from read_csv('{file}')"),
        lambda: built.sql("from read_blob(?)", [str(file)]),
        lambda: built.sql(f"copy (select 1) to '{file}'"),
        lambda: built.export("p", output=file),
        lambda: built.report(output=file),
        lambda: Warehouse(built.path.with_name("another.duckdb")).sql_to("select 1", file),
    ]
    with duckdb.connect(built.path):
        for attempt in attempts:
            with pytest.raises(ValueError, match=r"DuckDB database|warehouse itself|no study file|report is HTML"):
                attempt()
        assert is_locked(built.path)
    assert file.samefile(built.path)


def test_the_log_is_not_an_output(built):
    with pytest.raises(WarehouseError, match="is the warehouse itself"):
        built.sql_to("select 1", f"{built.path}.wal")


@pytest.mark.parametrize("mode", ["r", "a"])
def test_a_text_that_is_open_here_and_has_duckdbs_magic_word_still_loads(built, tmp_path, mode):
    (tmp_path / "genes.txt").write_text("CLU\nTNF\nDUCK\nAPOE\nIL6\n")
    with (tmp_path / "genes.txt").open(mode):
        built.load_genes(tmp_path / "genes.txt", name="g")
    assert rows(built, "select count(*) from ph_raw.gene_list_names") == [(5,)]
