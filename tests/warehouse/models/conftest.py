import shutil

import pytest

from panelhouse import Warehouse
from tests.warehouse.models.synthetic import (
    MARKERS,
    array_frame,
    count_frame,
    log_frame,
    other_platform,
    small_frame,
    untidy_frame,
)
from tests.warehouse.synthetic import LABELS


@pytest.fixture(scope="session")
def _trained_file(tmp_path_factory):
    """Each panel is named for its cohort, and `<panel>_new` is a second cohort."""
    warehouse = Warehouse(tmp_path_factory.mktemp("trained") / "trained.duckdb", quiet=True)
    for suffix, seed in (("", 1), ("_new", 2)):
        warehouse.load_table(untidy_frame(seed), name=f"linear{suffix}")
        warehouse.define(f"linear{suffix}", **LABELS, covariates=["site", "bmi"])
        warehouse.define(f"paper{suffix}", dataset=f"linear{suffix}", **LABELS, scale="floor-log2", reference="zero")
        warehouse.load_table(log_frame(seed), name=f"logs{suffix}")
        warehouse.define(f"logs{suffix}", **LABELS, adjust=False)
        warehouse.load_table(count_frame(seed), name=f"counts{suffix}")
        warehouse.define(f"counts{suffix}", **LABELS | {"case": "a?", "control": "HEALTH*"})
    values, features = other_platform(3)
    warehouse.load_table(values, name="probes", features=features)
    warehouse.define("probes", **LABELS)
    for name, frame in {"arrays": array_frame(1), "high": small_frame(1, 48), "low": small_frame(2, 40)}.items():
        warehouse.load_table(frame, name=name)
        warehouse.define(name, **LABELS)
    for cohort in ("linear", "paper", "logs", "counts", "arrays", "high"):
        warehouse.panel_add(cohort, MARKERS, cohort=cohort)
    warehouse.export("linear", output=warehouse.path.with_name("linear.json"), classifier="SVM")
    return warehouse.path


@pytest.fixture
def trained(_trained_file, tmp_path):
    return Warehouse(shutil.copy(_trained_file, tmp_path / "panelhouse.duckdb"), quiet=True)


@pytest.fixture
def model_file(_trained_file, tmp_path):
    return shutil.copy(_trained_file.with_name("linear.json"), tmp_path / "linear.json")


@pytest.fixture
def nowhere(tmp_path):
    """A warehouse that does not exist."""
    return Warehouse(tmp_path / "absent.duckdb", quiet=True)
