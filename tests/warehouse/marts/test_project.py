"""The shape of the shipped dbt project, and when it is built again."""

import json
from pathlib import Path

import pytest

from panelhouse import Warehouse
from panelhouse.analysis import correction
from panelhouse.marts import builds, shipped
from panelhouse.marts.exclusions import SampleExclusion
from panelhouse.report import page
from panelhouse.schema import TABLES

pytestmark = pytest.mark.xdist_group("dbt_project")

MAY_READ = {
    "staging": {"source"},
    "intermediate": {"staging", "intermediate"},
    "marts": {"staging", "intermediate", "marts"},
}


@pytest.fixture(scope="module")
def manifest(_built_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manifest")
    copy = folder / "panelhouse.duckdb"
    copy.write_bytes(_built_file.read_bytes())
    Warehouse(copy, quiet=True).dbt("parse", "--quiet", "--target-path", str(folder))
    return json.loads((folder / "manifest.json").read_bytes())


def nodes(manifest, kind):
    return {key: node for key, node in manifest["nodes"].items() if node["resource_type"] == kind}


def test_each_layer_reads_only_those_before_it(manifest):
    models = nodes(manifest, "model")
    layers = {key: model["fqn"][1] for key, model in models.items()} | dict.fromkeys(manifest["sources"], "source")
    assert len(models) == len(shipped.model_files())
    for key, model in models.items():
        read = {layers[parent] for parent in manifest["parent_map"][key]}
        assert read <= MAY_READ[layers[key]], key
        assert "ph_raw." not in model["raw_code"], key
        assert model["description"], key


def test_every_result_is_a_source(manifest):
    sources = {source["name"] for source in manifest["sources"].values() if source["source_name"] == "results"}
    assert sources == {table.name for table in TABLES.values() if table.schema == "ph_history"}


def test_python_knows_the_exclusion_codes_that_dbt_accepts(manifest):
    [accepted] = [
        test["test_metadata"]["kwargs"]["values"]
        for test in nodes(manifest, "test").values()
        if (test.get("attached_node"), test.get("column_name")) == ("model.panelhouse.samples", "exclusion_code")
    ]
    assert accepted == list(SampleExclusion)


def test_marts_are_rebuilt_when_the_python_that_they_call_changes(built, monkeypatch):
    read_bytes = Path.read_bytes

    def is_current_after_editing(module):
        edited = Path(module.__file__)
        with monkeypatch.context() as patch, built.reading() as connection:
            patch.setattr(Path, "read_bytes", lambda path: b"edited" if path.samefile(edited) else read_bytes(path))
            patch.setattr(builds, "code_checksum", shipped.code_checksum.__wrapped__)
            return builds.is_current(connection)

    assert is_current_after_editing(page)
    assert not is_current_after_editing(correction)
