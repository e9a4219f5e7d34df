import shutil

import pytest

from panelhouse import Warehouse
from tests.warehouse.studies.example import STUDY, write_files


@pytest.fixture(scope="session")
def _finished_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    write_files(folder)
    (folder / "study.toml").write_text(STUDY)
    Warehouse(folder / "finished.duckdb", quiet=True).run(folder / "study.toml")
    return folder / "finished.duckdb"


@pytest.fixture
def empty(tmp_path):
    """A warehouse that does not exist yet."""
    return Warehouse(tmp_path / "panelhouse.duckdb", quiet=True)


@pytest.fixture
def finished(_finished_file, empty):
    """A warehouse of its own in which `STUDY` has run."""
    shutil.copy(_finished_file, empty.path)
    return empty


@pytest.fixture
def study(tmp_path):
    """Writes a study file beside the synthetic files of `STUDY`."""
    write_files(tmp_path)

    def write(text=STUDY, name="study.toml", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return write
