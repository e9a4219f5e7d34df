import numpy as np
import pandas as pd
import pytest

from panelhouse import Warehouse, WarehouseError
from tests.warehouse.synthetic import GENES, LABELS, OF_PANELS, PLANTED, cohort_frame, rows


@pytest.mark.parametrize("method", ["auto", "svmfs", "svmtfs", "abk"])
def test_each_method_finds_a_planted_marker_and_stores_a_nested_estimate(built, method):
    panel = built.select("first", name="p", method=method, repeats=1)
    assert panel.features[0] in PLANTED
    assert panel.messages[0].startswith("Nested AUC")
    assert Warehouse(built.path).panel("p") == panel
    nested = {
        (e.classifier in ("covariates", "combined"), e.is_corrected): e
        for e in panel.estimates
        if e.protocol == "nested"
    }
    assert set(nested) == {(False, True), (False, False), (True, False)}
    assert len(nested[False, True].metrics) == 9
    assert nested[False, True].metrics["auc"].value > 0.8
    assert all(estimate.is_optimistic == (estimate.protocol == "search") for estimate in panel.estimates)
    assert len(built.predictions("p")) == 4 * 48
    assert rows(built, "select max(frequency) > 0.5 from selection_frequencies") == [(True,)]


def test_a_search_stores_scores_steps_ties_and_what_it_set_aside(built):
    frame = cohort_frame(1).assign(APP=512.0, APOC1=lambda frame: frame.APOE)
    frame.loc[8:39, "MAPT"] = np.nan
    built.load_table(frame, name="d")
    built.define("d", **LABELS)
    panel = built.select("d", name="p", method="svmfs", force="CLU", max_size=2, nested=False)
    assert panel.features[0] == "CLU"
    assert dict(rows(built, "select feature_id, reason from set_aside_features")).keys() == {"APP", "MAPT"}
    assert rows(built, "select count(loocv_accuracy) from feature_scores") == [(len(GENES) - 1,)]
    assert rows(built, "select is_forced from selection_steps order by step") == [(True,), (False,)]
    assert {"APOE", "APOC1"} <= {row[0] for row in rows(built, "select feature_id from selection_ties where step = 2")}


def test_threads_do_not_change_the_result(built):
    for threads in (1, 3):
        built.select("first", name=f"on {threads}", method="svmfs", repeats=1, threads=threads)
    one, three = (built.predictions(f"on {threads}").score for threads in (1, 3))
    pd.testing.assert_series_equal(one, three, check_exact=True)


def test_redefining_keeps_results_as_stale_and_a_new_run_supersedes_them(built):
    first = built.select("first", name="p", nested=False)
    assert built.select("first", name="p", nested=False, reuse=True).run_id == first.run_id
    built.define("first", **LABELS, adjust=False)
    assert rows(built, "select is_stale from metrics") == [(True,)]
    built.define("first", **LABELS, stratum="site")
    assert rows(built, "select is_stale from metrics") == [(False,)]
    second = built.select("first", name="p", nested=False, max_size=1)
    assert rows(built, "select run_id from panel_members") == [(second.run_id,)]
    assert rows(built, "select count(*) from ph_history.panels") == [(2,)]
    assert built.select("first", name="p", nested=False, reuse=True).run_id > second.run_id


def test_a_cohort_in_which_age_gives_the_label_says_so(built):
    frame = cohort_frame(1)
    built.load_table(frame.assign(age=frame.age // 3 + 40 + 20 * (frame.diagnosis == "AD")), name="d")
    built.define("d", **LABELS)
    panel = built.select("d", name="p", repeats=1)
    assert "cannot separate" in panel.messages[0]
    assert panel.findings[0].kind == "confounding"
    built.validate("p", protocols="loocv")
    assert built.metrics("p").is_confounded.all()


def test_discovery_on_two_cohorts_leaves_each_out(built):
    built.select("first", name="p", pooled_with="second", repeats=1, permutations=19)
    assert rows(built, f"select stratum, is_optimistic from {OF_PANELS} where protocol = 'transfer' order by 1") == [
        ("first", False),
        ("second", False),
    ]
    assert rows(built, "select cohort, p_value from significance_tests") == [("first+second", 0.05)]
    assert all(estimate.is_optimistic for estimate in built.validate("p", on="second", splits=20).estimates)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "boruta"}, "svmfs"),
        ({"pool": "none"}, "Unknown pool"),
        ({"force": "APOEE"}, "Did you mean 'APOE'"),
        ({"alpha": 2}, "--method abk"),
        ({"max_size": 0}, "too small"),
        ({"prevalence": 10}, "fraction"),
        ({"seed": -1}, "seed"),
        ({"random_pools": 5}, "--pool"),
    ],
)
def test_a_refused_selection_stores_nothing(built, options, message):
    with pytest.raises(ValueError, match=message):
        built.select("first", name="p", **options)
    assert rows(built, "from runs") == []
    with pytest.raises(WarehouseError, match="Unknown panel"):
        built.panel("p")


def test_a_selection_stores_the_terms_of_the_model_that_is_exported(built, tmp_path):
    built.select("first", name="p", nested=False, threshold="sensitivity=0.9")
    query = "select term, coefficient, threshold from model_terms join model_equations using (run_id) order by position"
    selected = rows(built, query)
    built.export("p", output=tmp_path / "p.json")
    assert len(selected) > 2
    assert [pytest.approx(row) for row in rows(built, query)] == selected
