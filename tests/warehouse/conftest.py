import shutil
import subprocess
import sys

import pytest

from panelhouse import Warehouse
from panelhouse.marts.builds import update_marts
from tests.warehouse.synthetic import LABELS, cohort_frame


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PANELHOUSE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("PANELHOUSE_DB", raising=False)
        yield


@pytest.fixture(scope="session")
def _built_file(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("built") / "built.duckdb", quiet=True)
    for name, seed in (("first", 1), ("second", 2)):
        warehouse.load_table(cohort_frame(seed, prefix=name[0]), name=name)
        warehouse.define(name, **LABELS, stratum="site")
    update_marts(warehouse)
    return warehouse.path


@pytest.fixture
def built(_built_file, tmp_path):
    """A warehouse of its own with the built synthetic cohorts `first` and `second`, and no results."""
    return Warehouse(shutil.copy(_built_file, tmp_path / "panelhouse.duckdb"), quiet=True)


@pytest.fixture
def cli(tmp_path):
    """Runs the command line in a process of its own, in the folder of `built`."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "panelhouse", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, **options)

    return run
