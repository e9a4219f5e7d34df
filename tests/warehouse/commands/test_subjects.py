"""People with several samples, within a dataset and across two."""

import shutil

import numpy as np
import pytest

from panelhouse import Warehouse
from panelhouse.errors import WarehouseError
from tests.warehouse.synthetic import LABELS, PLANTED, cohort_frame, rows

PAIRS = np.arange(54) // 2


def defined(tmp_path, columns, **options):
    frame = cohort_frame(1).assign(sex=np.where(PAIRS % 2, "F", "M")).assign(**columns)
    warehouse = Warehouse(tmp_path / "w.duckdb", quiet=True)
    warehouse.load_table(frame, name="d")
    summary = warehouse.define("d", **LABELS, **options)
    return rows(warehouse, "select subject_key from ph_raw.cohort_definitions")[0][0], summary


def ids(numbers):
    return [f"P{number}" for number in numbers]


@pytest.mark.parametrize(
    ("columns", "options", "key"),
    [
        ({"Donor No.": PAIRS}, {}, "donor no."),
        ({"patient": ids(PAIRS), "subject_id": ids(PAIRS + 7), "donor": ids(range(54))}, {}, "patient"),
        ({"subject": ids(PAIRS)}, {"subject": "None"}, None),
        ({"patient": ["yes"] * 24 + ["no"] * 24 + ["yes"] * 6, "patient group": ids(PAIRS)}, {}, None),
    ],
)
def test_define_adopts_a_column_of_repeated_people(tmp_path, columns, options, key):
    found, summary = defined(tmp_path, columns, **options)
    assert found == key
    assert ("54 samples come from 27 people" in str(summary)) == (key is not None)


@pytest.mark.parametrize(
    ("columns", "doubt"),
    [
        ({"patient": ids(PAIRS), "donor": ids(PAIRS // 2)}, "several attributes"),
        ({"donor": ids(np.arange(54) % 3)}, "only the values"),
        ({"subject": ids(np.arange(54) % 26)}, "both sexes"),
    ],
)
def test_define_asks_where_it_is_in_doubt(tmp_path, columns, doubt):
    with pytest.raises(WarehouseError, match=f"{doubt}.*--subject none"):
        defined(tmp_path, columns)


@pytest.fixture(scope="module")
def _file(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("same") / "w.duckdb", quiet=True)
    for name, frame, same in (
        ("a", cohort_frame(1).assign(donor=ids(range(54))), ()),
        ("b", cohort_frame(2).assign(donor=ids(range(0, 108, 2))), "a"),
        ("c", cohort_frame(3), "a"),
    ):
        warehouse.load_table(frame, name=name)
        warehouse.define(name, **LABELS, same_subjects_as=same)
    warehouse.panel_add("p", PLANTED, cohort="a", selected_on="a")
    return warehouse.path


@pytest.fixture
def same(_file, tmp_path):
    return Warehouse(shutil.copy(_file, tmp_path), quiet=True)


def test_people_of_another_dataset_are_left_out_of_a_transfer_by_their_ids(same):
    same.validate("p", on="b", protocols="transfer")
    assert rows(same, "select n_cases, n_controls, is_optimistic from estimates") == [(0, 24, False)]


def test_without_ids_the_same_people_are_no_test_and_are_not_pooled(same):
    with pytest.raises(WarehouseError, match="none is left"):
        same.validate("p", on="c", protocols="transfer")
    assert same.validate("p", on="c", protocols="transfer", keep_shared=True).estimates[0].is_optimistic
    with pytest.raises(WarehouseError, match="same people"):
        same.select("c", name="q", pooled_with="a")
