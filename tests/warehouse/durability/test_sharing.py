import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import duckdb
import pandas as pd
import pytest

from panelhouse import Warehouse, WarehouseError
from panelhouse.commands import selection
from panelhouse.marts.runner import Runner
from panelhouse.schema import creation
from tests.warehouse.durability.holders import holder, is_locked
from tests.warehouse.synthetic import LABELS, cohort_frame, rows

QUICK = {"method": "svmfs", "max_size": 2, "nested": False}


@pytest.fixture
def while_computing(monkeypatch):
    """Has a function called in each selection, between reading its inputs and storing its results."""

    def arrange(action, training=selection.training_set):
        monkeypatch.setattr(selection, "training_set", lambda *given, **more: (action(), training(*given, **more))[1])

    return arrange


def test_another_process_queries_and_analyses_during_a_selection(built, cli, while_computing):
    others = []
    while_computing(
        lambda: others.extend(
            [cli("sql", "select count(*) from expression"), cli("panel", "add", "theirs", "CLU", "--cohort", "second")]
        )
    )
    built.select("first", name="ours", **QUICK)
    assert [(other.returncode, other.stderr) for other in others] == [(0, ""), (0, "")]
    assert rows(built, "select panel from panels order by run_id") == [("theirs",), ("ours",)]


def test_two_threads_select_at_once_as_each_would_alone(built, while_computing):
    alone = {cohort: built.select(cohort, name="alone", **QUICK).features for cohort in ("first", "second")}
    both_computing = threading.Barrier(2, timeout=120)
    while_computing(both_computing.wait)
    with ThreadPoolExecutor(2) as pool:
        panels = pool.map(lambda cohort: built.select(cohort, name=cohort, **QUICK), alone)
        while not both_computing.broken and len(built.panels()) < 3:
            built.engine.connect().close()
    assert {panel.name: panel.features for panel in panels} == alone
    assert rows(built, "select count(*) = count(distinct run_id) from runs") == [(True,)]


@pytest.mark.parametrize("read_only", [True, False])
def test_finished_work_waits_for_a_holder_and_names_it(built, while_computing, monkeypatch, read_only):
    said, held = [], []
    monkeypatch.setattr(built.terminal, "say", lambda message: (said.append(message), held[0].stdin.close()))
    with ExitStack() as stack:
        while_computing(lambda: held.append(stack.enter_context(holder(built.path, read_only=read_only))))
        built.select("first", name="p", **QUICK)
    assert len(said) == 1
    assert said[0].startswith("Waiting for")
    assert f"PID {held[0].pid}" in said[0]
    assert rows(built, "select panel from panels") == [("p",)]


def test_queries_share_the_file_with_another_reader(built):
    with holder(built.path, read_only=True):
        assert len(built.sql("from samples")) == 108


@pytest.mark.parametrize("options", [{"read_only": True}, {"config": {"threads": 1}}])
def test_a_connection_here_that_rules_out_writing_stops_work_before_it_starts_or_is_waited_for(
    built, while_computing, monkeypatch, options
):
    while_computing(lambda: pytest.fail("it started"))
    with duckdb.connect(built.path, **options):
        with pytest.raises(WarehouseError, match="This Python process has another connection"):
            built.select("first", name="p", **QUICK)
        assert is_locked(built.path)

    opened = []
    while_computing(lambda: opened.append(duckdb.connect(built.path, **options)))
    monkeypatch.setattr(built.terminal, "say", lambda message: opened[0].close())
    assert built.select("first", name="p", **QUICK).features


@pytest.mark.parametrize("name", ["plain.duckdb", "it's.duckdb"])
def test_the_users_own_connection_keeps_its_lock_through_loads_dbt_and_the_engine(built, tmp_path, name):
    warehouse = Warehouse(shutil.move(built.path, tmp_path / name), quiet=True)
    with duckdb.connect(warehouse.path) as own:
        warehouse.load_table(cohort_frame(3), name="third")
        warehouse.define("third", **LABELS)
        warehouse.dbt("run", "--quiet", "--select", "int_samples")
        warehouse.select("third", name="p", **QUICK)
        assert pd.read_sql("select panel from panels", warehouse.engine).panel.tolist() == ["p"]
        assert own.execute("select count(*) from cohort_summaries").fetchall() == [(3,)]
        assert is_locked(warehouse.path)
    assert not is_locked(warehouse.path)


@pytest.mark.parametrize("moment", ["migrate", "_move_unless_taken"])
def test_two_first_loads_both_end_up_in_one_file(tmp_path, monkeypatch, cli, moment):
    (tmp_path / "genes.txt").write_text("APOE\n")
    step = getattr(creation, moment)

    def overtaken(*arguments):
        assert cli("load", "genes", "genes.txt", "--name", "theirs").returncode == 0
        step(*arguments)

    monkeypatch.setattr(creation, moment, overtaken)
    warehouse = Warehouse(tmp_path / "panelhouse.duckdb", quiet=True)
    warehouse.load_genes(tmp_path / "genes.txt", name="ours")
    assert rows(warehouse, "select gene_list from ph_raw.gene_lists order by 1") == [("ours",), ("theirs",)]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["genes.txt", "panelhouse.duckdb"]


def test_a_build_that_achieves_nothing_is_not_tried_for_ever(built, monkeypatch):
    built.remove("second", kind="cohort", confirm=True)
    monkeypatch.setattr(Runner, "run", lambda self: None)
    with pytest.raises(WarehouseError, match="--full-refresh"):
        built.sql("from expression")


@pytest.mark.parametrize("protected", ["file", "folder"])
def test_a_read_only_warehouse_answers_queries_and_refuses_work(built, monkeypatch, request, protected):
    target, before = built.path if protected == "file" else built.path.parent, built.path.read_bytes()
    target.chmod(0o555)
    request.addfinalizer(lambda: target.chmod(0o755))
    if os.access(target, os.W_OK):  # an administrator may write anywhere
        monkeypatch.setattr(os, "access", lambda path, mode: path != target)
    assert len(built.sql("from samples")) == len(pd.read_sql("select * from samples", built.engine)) == 108
    for attempt in (lambda: built.select("first", name="p"), lambda: built.define("third", dataset="first", **LABELS)):
        with pytest.raises(WarehouseError, match="read-only"):
            attempt()
    assert built.path.read_bytes() == before
