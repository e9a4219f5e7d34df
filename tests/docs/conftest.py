import shutil

import pytest

from panelhouse import Warehouse
from tests.warehouse.conftest import _own_cache  # noqa: F401 (a fixture)
from tests.warehouse.synthetic import LABELS, cohort_frame


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def _example_file(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("example") / "example.duckdb", quiet=True)
    for name, seed in (("discovery", 1), ("replication", 2)):
        warehouse.load_table(cohort_frame(seed, prefix=name[0]), name=name)
        warehouse.define(name, **LABELS)
    warehouse.differential("discovery")
    warehouse.select("discovery", name="plasma3", force=["APOE", "CLU", "TNF"], max_size=3, repeats=1)
    warehouse.validate("plasma3", on="replication", protocols="transfer")
    warehouse.export("plasma3", output=warehouse.path.with_name("plasma3.json"))
    return warehouse.path


@pytest.fixture
def example(_example_file, tmp_path):
    """The synthetic warehouse that the pages' examples assume, as the default one."""
    return Warehouse(shutil.copy(_example_file, tmp_path / "panelhouse.duckdb"), quiet=True)
