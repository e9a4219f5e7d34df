from enum import StrEnum

import numpy as np
import pandas as pd
import pytest

from panelhouse.results.runs import Run, save
from tests.warehouse.synthetic import rows


class Word(StrEnum):
    AUC = "auc"


def test_enums_numpy_values_and_gaps_are_stored_as_the_declared_types(built):
    run = Run("test", {})
    run.add("metrics", {"metric": [Word.AUC, "ppv"], "value": np.array([0.5, np.nan], "f4")}, estimate_id=np.int64(1))
    run.add("metrics", metric=np.str_("npv"), value=1, estimate_id=2.0, ci_method=Word.AUC, ci_low=np.float64("nan"))
    run.add("metrics", {"metric": pd.Series(["fdr"], dtype="string"), "ci_method": [None]})
    run.add("metrics", {"metric": np.array([])}, estimate_id=3)
    run.add("estimates", is_corrected=np.True_, notes=(Word.AUC,))
    run.add("estimates", notes=[])
    run.add("estimates", notes=np.array(["a", "b"]))
    save(built, run)
    assert rows(built, "select estimate_id, metric, value, ci_low, ci_method from ph_history.metrics") == [
        (1, "auc", 0.5, None, None),
        (1, "ppv", None, None, None),
        (2, "npv", 1.0, None, "auc"),
        (None, "fdr", None, None, None),
    ]
    stored = rows(built, "select is_corrected, notes from ph_history.estimates")
    assert stored == [(True, ["auc"]), (None, []), (None, ["a", "b"])]


@pytest.mark.parametrize(
    ("table", "columns", "constants", "message"),
    [
        ("metric", None, {"value": 1}, "No result table 'metric'"),
        ("metrics", {"values": []}, {}, "no column 'values'"),
        ("metrics", {"value": []}, {"estimate": 1}, "no column 'estimate'"),
        ("metrics", {"metric": ["auc"], "value": [1, 2]}, {}, "differ in length"),
        ("metrics", {"value": [1]}, {"value": 1}, "both as a column and as a constant"),
        ("metrics", {"metric": "auc"}, {}, "in place of a column"),
        ("metrics", {"value": 0.5}, {}, "metrics.value is declared as DOUBLE"),
        ("metrics", {"value": [0.5, "high"]}, {}, "metrics.value is declared as DOUBLE"),
        ("metrics", None, {"value": "0.5"}, "metrics.value is declared as DOUBLE"),
        ("metrics", None, {"value": True}, "metrics.value is declared as DOUBLE"),
        ("metrics", None, {"metric": 1}, "metrics.metric is declared as VARCHAR"),
        ("metrics", None, {"metric": ["auc"]}, "metrics.metric is declared as VARCHAR"),
        ("metrics", None, {"estimate_id": 1.5}, "metrics.estimate_id is declared as INTEGER"),
        ("metrics", None, {"estimate_id": 2**31}, "metrics.estimate_id is declared as INTEGER"),
        ("metrics", None, {"run_id": 1}, "Leave run_id out"),
        ("estimates", None, {"is_corrected": 1}, "estimates.is_corrected is declared as BOOLEAN"),
        ("estimates", None, {"notes": "one"}, "estimates.notes is declared as VARCHAR"),
        ("estimates", None, {"notes": [1]}, "estimates.notes is declared as VARCHAR"),
    ],
)
def test_rows_that_do_not_fit_the_declaration_fail_as_they_are_added(table, columns, constants, message):
    run = Run("test", {})
    with pytest.raises(TypeError, match=message):
        run.add(table, columns, **constants)
    assert run.count(table) == 0
