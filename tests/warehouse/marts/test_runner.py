"""Commands make the marts without dbt, and must make just what dbt makes."""

import shutil

import pytest

from panelhouse import Warehouse
from panelhouse.marts import fitted_features
from panelhouse.marts.builds import update_marts
from tests.warehouse.marts.catalogue import everything
from tests.warehouse.synthetic import LABELS, PLANTED, cohort_frame


def test_dbt_makes_the_same_relations_and_either_continues_from_the_other(built, tmp_path):
    built.panel_add("p", PLANTED, cohort="first")
    built.export("p", output=tmp_path / "model.json")
    ours, theirs = built, Warehouse(shutil.copy(built.path, tmp_path / "dbt.duckdb"), quiet=True)
    assert theirs.build(full_refresh=True) == ["first", "second"]
    assert everything(ours) == everything(theirs)

    for warehouse in (ours, theirs):
        warehouse.load_table(cohort_frame(3), name="third")
        warehouse.define("third", **LABELS, normalise="quantile")
        warehouse.define("second", **LABELS, where="site=north")
    assert sorted(ours.build()) == ["second", "third"]
    update_marts(theirs)
    assert everything(ours) == everything(theirs)


def test_a_failed_update_leaves_the_marts_as_they_were(built, monkeypatch):
    built.define("first", **LABELS, where="site=north")
    before = everything(built)
    monkeypatch.setattr(fitted_features, "_correction", lambda *_, **__: 1 / 0)
    with pytest.raises(Exception, match="division by zero"):
        update_marts(built)
    assert everything(built) == before
