import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from panelhouse import Warehouse, WarehouseError
from panelhouse.drafts import drafting
from panelhouse.marts.builds import update_marts
from panelhouse.query import replacing
from panelhouse.store import Store
from tests.warehouse.durability.holders import run_and_die
from tests.warehouse.synthetic import LABELS, cohort_frame, rows

# A sample of benchmarks/kill_points.py: kills at a step, kills after a time, and limits on the size of files.
PLAN = {"first load": (2, 0, 1), "replace": (2, 0, 0), "first update": (2, 0, 1), "selection": (3, 1, 1)}


@pytest.mark.skipif(sys.platform != "linux", reason="forks a process that has loaded compiled libraries")
@pytest.mark.slow
def test_a_kill_or_a_full_disk_leaves_all_or_nothing_and_the_command_then_succeeds(tmp_path):
    command = [sys.executable, "-m", "tests.warehouse.durability.crashes", tmp_path, json.dumps(PLAN)]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True, timeout=500)
    assert done.returncode == 0, done.stderr
    outcomes = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(outcomes) == sum(map(sum, PLAN.values()))
    assert [outcome for outcome in outcomes if outcome["faults"]] == []
    assert {outcome["ending"] for outcome in outcomes if outcome["way"] == "killed_at_step"} == {"killed"}
    assert "refused" in {outcome["ending"] for outcome in outcomes if outcome["way"] == "out_of_space"}


def test_a_cohort_that_half_a_build_dropped_is_built_again_when_it_returns(built):
    """A build that is cut short after the cohort's removal has emptied the first models, and not the last."""
    query = "select sample_id, feature_id, corrected_value from expression where cohort = 'second' order by all"
    before = rows(built, query)
    built.remove("second", kind="cohort", confirm=True)
    built.dbt("run", "--quiet", "--select", "int_samples", "int_cohort_features")
    built.define("second", **LABELS, stratum="site")
    update_marts(built)
    assert rows(built, query) == before


def test_the_log_of_a_deleted_warehouse_is_not_replayed_into_a_new_one(built):
    run_and_die(built.path, "insert into ph_raw.gene_lists (gene_list) values ('left over')")
    built.path.unlink()
    with pytest.raises(WarehouseError, match="moved or deleted"):
        built.load_table(cohort_frame(1), name="d")
    assert not built.path.exists()


def test_the_next_export_clears_away_the_draft_of_a_killed_one(built, tmp_path):
    killed = drafting(tmp_path / "out.csv")
    (killed.__enter__() / "out.csv").write_text("half")
    built.sql_to("select 1", tmp_path / "other.csv")
    assert len(list(tmp_path.iterdir())) == 3
    built.sql_to("select 1", tmp_path / "out.csv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other.csv", "out.csv", built.path.name]


def test_of_two_commands_that_write_one_file_the_slower_says_so(built, tmp_path):
    path = tmp_path / "out.csv"

    def write_slowly():
        with replacing(Store(built.path), path) as draft:
            built.sql_to("select 1 as quicker", path)
            draft.write_text("slower")

    with pytest.raises(WarehouseError, match="another command wrote it"):
        write_slowly()
    assert path.read_text().split() == ["quicker", "1"]


def test_a_warehouse_is_created_on_a_disk_without_links(tmp_path, monkeypatch):
    def refuse(*paths):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    warehouse = Warehouse(tmp_path / "stick.duckdb", quiet=True)
    warehouse.load_table(cohort_frame(1), name="d")
    assert rows(warehouse, "select dataset from datasets") == [("d",)]
