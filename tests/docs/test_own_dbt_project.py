import json
import os
import socketserver
import subprocess
import sys
from pathlib import Path

import pytest

from panelhouse import Warehouse
from panelhouse.marts.shipped import PROJECT
from tests.docs.pages import run, run_commands

pytestmark = pytest.mark.xdist_group("docs")


@pytest.mark.slow
def test_own_models_are_built_on_ours_and_their_lineage_is_served(example, tmp_path, monkeypatch):
    assert "case_mean" in run_commands("dbt.md")
    assert Path.cwd() == tmp_path
    means = example.sql("from custom.marker_means").set_index("feature_id")
    assert means.case_mean["APOE"] - means.control_mean["APOE"] == pytest.approx(0.9, abs=0.3)

    def instead_of_serving(server):
        served["parents"] = json.loads(Path("manifest.json").read_bytes())["parent_map"]
        write = f"import duckdb; duckdb.connect({str(example.path)!r}).close()"
        served["is_free"] = subprocess.run([sys.executable, "-c", write]).returncode == 0

    served = {}
    monkeypatch.setattr(socketserver.TCPServer, "serve_forever", instead_of_serving)
    monkeypatch.chdir("my_models")
    example.dbt("docs", "serve", "--no-browser", "--port", "0")
    assert "model.panelhouse.expression" in served["parents"]["model.my_models.marker_means"]
    assert served["is_free"]


def test_plain_dbt_builds_an_own_project_whose_edits_are_kept(example, tmp_path):
    warehouse = Warehouse(example.path.rename(tmp_path / "café's {{ 1 }}.duckdb"), quiet=True)
    folder = warehouse.dbt_project("my modèls")
    (folder / "models" / "marker_means.sql").unlink()
    (folder / "models" / "_models.yml").unlink()
    (folder / "models" / "metrics.sql").write_text("select count(*) as n from {{ ref('samples') }}")
    warehouse.dbt_project(folder)
    assert [path.name for path in (folder / "models").iterdir()] == ["metrics.sql"]
    command = [sys.executable, "-c", "from dbt.cli.main import cli; cli()", "build", "--select", "metrics"]
    done = subprocess.run(command, cwd=folder, env=os.environ | {"HOME": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "WARNING" not in done.stdout
    assert warehouse.sql("from custom.metrics").n[0] == 108
    assert "protocol" in warehouse.sql("from metrics")


def test_another_project_is_left_alone(example):
    Path("dbt_project.yml").write_text("name: other")
    with pytest.raises(ValueError, match="another dbt project"):
        example.dbt_project(".")


def test_help_and_versions_need_no_warehouse():
    assert "dbt-core 1." in run("dbt", "--version")
    assert "--full-refresh" in run("dbt", "run", "-h")
    assert run("dbt-project") == f"{PROJECT}\n"
    assert not list(Path().iterdir())
