"""Optimism and confounding are marked however the cohorts came to be."""

import shutil
from dataclasses import replace

import pytest

from panelhouse import Warehouse
from panelhouse.analysis.estimates import discovery
from panelhouse.commands import selection
from tests.warehouse.synthetic import GENES, LABELS, OF_PANELS, PLANTED, cohort_frame, rows


@pytest.fixture(scope="module")
def _file(_built_file, tmp_path_factory):
    warehouse = Warehouse(shutil.copy(_built_file, tmp_path_factory.mktemp("marks")), quiet=True)
    overlap, aged, split = cohort_frame(3), cohort_frame(4), cohort_frame(5)
    overlap.loc[:4, GENES] = cohort_frame(1).loc[:4, GENES]
    is_case, is_north = aged.diagnosis == "AD", aged.site == "north"
    split["age"] = split.age // 3 + 40 + 20 * (is_case == is_north)
    aged["age"] = (aged.age // 3 + 40.0 + 20 * is_case).where(aged.index > 0)
    for name, frame, options in (
        ("overlap", overlap, {}),
        ("aged", aged, {"adjust": False, "scale": "none"}),
        ("split", split, {"stratum": "site"}),
        (
            "plated",
            cohort_frame(6).assign(plate=["A"] * 22 + ["B"] * 32, study=is_case.map({True: "AD", False: "healthy"})),
            {},
        ),
    ):
        warehouse.load_table(frame, name=name)
        warehouse.define(name, **LABELS, **options)
    warehouse.define("adjusted", dataset="aged", **LABELS, covariates="site")
    genes = warehouse.path.with_name("genes.txt")
    genes.write_text("APOE\nCLU\nTNF\n")
    warehouse.load_genes(genes, name="genes")
    warehouse.pool("known", "genes")
    return warehouse.path


@pytest.fixture
def built(_file, tmp_path):
    return Warehouse(shutil.copy(_file, tmp_path), quiet=True)


def test_copies_in_a_small_assay_are_left_out_of_a_transfer_or_marked(built):
    built.panel_add("p", PLANTED, cohort="first", selected_on="first")
    built.validate("p", on="overlap", protocols=["transfer", "loocv"])
    assert rows(built, f"select protocol, n_cases, is_optimistic from {OF_PANELS} order by 1") == [
        ("loocv", 24, True),
        ("transfer", 19, False),
    ]
    kept = built.validate("p", on="overlap", protocols="transfer", keep_shared=True, align="levels")
    assert any("AUC" in message and "optimistic" in message for message in kept.messages)
    built.validate("p", on="overlap", protocols="transfer")
    assert rows(built, "select distinct transfer_aligned > 0, is_transfer_optimistic from panel_scores") == [
        (True, True)
    ]


def test_an_age_with_a_gap_confounds_though_it_is_not_corrected_for(built):
    for nested in (False, True):
        panel = built.select("aged", name="p", nested=nested, repeats=1)
        assert "cannot separate" in panel.messages[0]
        assert all(estimate.is_confounded for estimate in panel.estimates)
    outcome = built.validate("p", on="second", protocols="transfer")
    assert not outcome.estimates[0].is_confounded


def test_a_stratum_can_be_confounded_where_the_whole_is_not(built):
    built.panel_add("p", PLANTED, cohort="split")
    marks = {e.stratum: e.is_confounded for e in built.validate("p", protocols="loocv").estimates}
    assert marks == {None: False, "north": True, "south": True}


def test_a_left_out_cohort_is_marked_by_its_own_covariates(built):
    built.select("first", name="p", pooled_with="adjusted", nested=False)
    query = f"select stratum, is_confounded from {OF_PANELS} where protocol = 'transfer' order by 1"
    assert rows(built, query) == [("adjusted", True), ("first", False)]


def test_a_covariate_that_the_target_has_but_does_not_declare_is_named(built):
    built.panel_add("p", PLANTED, cohort="adjusted")
    assert "second has 'site'" in str(built.validate("p", on="second", protocols="transfer"))


def test_a_long_panel_is_printed_in_part(built):
    panel = replace(built.panel_add("p", PLANTED, cohort="first"), features=("APOE",) * 600, genes=(None,) * 600)
    assert str(panel).count("APOE") == 10
    assert "and 590 more" in str(panel)


def test_a_new_panel_does_not_show_the_scores_of_its_namesake(built):
    built.panel_add("p", PLANTED, cohort="first")
    built.validate("p", on="second", protocols="transfer")
    assert built.panel_add("p", "EGF", cohort="first").estimates == ()
    assert rows(built, "from panel_scores") == rows(built, "from classifier_errors") == []
    assert rows(built, f"select is_stale from {OF_PANELS}") == [(True,)]


def test_a_pool_holds_its_forced_marker_and_is_ranked_among_random_ones(built):
    panel = built.select("first", name="p", pool="known", force="SORL1", nested=False)
    assert panel.features[0] == "SORL1"
    assert set(panel.features[1:]) <= {*PLANTED, "TNF"}
    built.select("first", name="p", pool="known", random_pools=2, nested=False)
    assert rows(built, "select size, n_draws, observed > 0.9 from significance_tests") == [(3, 2, True)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pool": "known", "random_pools": 3, "force": "EGF"}, "Forced markers"),
        ({"pool": "known", "random_pools": -1}, "from 1 to"),
        ({"permutations": 5}, "from 19 to"),
        ({"folds": 1}, "at least 2 folds"),
        ({"repeats": 10**12}, "from 1 to"),
        ({"leave_out_strata": True}, "--stratum"),
    ],
)
def test_what_cannot_be_done_is_refused_before_selecting(built, monkeypatch, options, message):
    monkeypatch.delattr(discovery, "select")
    with pytest.raises(ValueError, match=message):
        built.select("overlap", name="p", **options)


def test_a_long_job_says_so_before_it_repeats_the_selection(built, monkeypatch, capsys):
    monkeypatch.setattr(selection, "LONG_MINUTES", 0)
    Warehouse(built.path).select("first", name="p", folds=2, repeats=1)
    assert "repeated up to 4 times" in capsys.readouterr().err


def test_an_undeclared_plate_marks_selection_and_validation(built):
    panel = built.select("plated", name="p", repeats=1)
    assert panel.messages[0].startswith("plated cannot separate the disease from plate,")
    built.validate("p", protocols="kfold", folds=3, repeats=1)
    assert rows(built, "select distinct is_confounded from estimates") == [(True,)]


def test_an_entered_panel_has_the_selected_ones_classifier_and_compare_names_another(built):
    built.panel_add("p", PLANTED, cohort="first")
    built.panel_add("q", PLANTED, cohort="first", classifier="svm")
    assert rows(built, "select classifier from panels order by panel") == [("auto",), ("SVM",)]
    assert "p is scored by auto and q by SVM" in built.compare("p", "q", on="second").messages[-1]
    assert "scored by" not in str(built.compare("p", "q", on="second", classifier="SVM"))
    aligned = built.validate("p", on="second", protocols="transfer", case_share=0.25)
    assert "at the given 25% cases" in str(aligned)


def test_panels_are_counted_even_if_replaced_and_the_best_gets_an_estimate_for_the_choice(built):
    assert "tried on" not in str(built.select("first", name="p", repeats=1))
    assert "tried on" not in str(built.select("first", name="again", repeats=1))
    assert "This is panel 2 of 2 tried on first." in str(built.select("first", name="p", max_size=1, repeats=1))
    for name, markers in (("noise", ["EGF"]), ("planted", PLANTED), ("noise", ["IL3"])):
        built.panel_add(name, markers, cohort="first")
        last = built.validate(name, on="second", protocols="transfer")
    assert "panel 3 of 3 tried on second. The best is planted" in str(last)
    [(auc,)] = rows(
        built, "select value from metrics where panel = 'planted' and metric = 'auc' and classifier = 'auto'"
    )
    stored = "select protocol, n_panels, apparent, value <= apparent from panel_choices order by 1"
    nested, frozen = rows(built, stored)
    assert nested[:2] == ("nested", 2)
    assert frozen == ("transfer", 3, pytest.approx(auc), True)
