"""The parts of the report that reporting guidelines ask for."""

import duckdb
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import logit
from sklearn.metrics import brier_score_loss, roc_auc_score

from panelhouse.errors import WarehouseError
from panelhouse.report.checklist import STARD, TRIPOD
from panelhouse.report.predictions import appraised, predictions_query
from panelhouse.report.scope import read_scope
from panelhouse.report.sections import outcomes
from panelhouse.report.wording import without_folders
from tests.warehouse.report.pages import COHORT, STRATUM, drawn_texts, exhibit, table, words
from tests.warehouse.synthetic import cohort_frame, rows

pytestmark = pytest.mark.xdist_group("report")


def _first_number(cell):
    return float(cell.split()[0].replace("\N{MINUS SIGN}", "-"))


def _under(lines, heading):
    return lines[lines.index([heading]) + 1 :]


def test_the_printed_equation_gives_the_models_scores_and_calls(changeable, page):
    [equation] = [each for each in page.select(".equation") if words(each.h4).startswith("auto:")]
    formula = " ".join(equation.pre.get_text().split()[2:]).replace("\N{MINUS SIGN}", "-")
    frame = cohort_frame(5)
    values = {name: np.log2(frame[name]) for name in frame.columns[5:]}
    formula = formula.replace("\N{MULTIPLICATION SIGN}", "*").replace("|asinh", "abs(asinh").replace(")|", "))")
    members = [name for (name,) in rows(changeable, "select feature_id from panel_members where panel = 'auto'")]
    for name in members:
        if name not in values:
            frame[name], formula = 512.0, formula.replace(name, "9")
    found = changeable.predict("auto", frame).table.to_pandas()
    assert eval(formula, {"asinh": np.arcsinh} | values).to_numpy() == pytest.approx(found.score, abs=5e-3)
    [(cut,)] = rows(changeable, "select threshold from models where panel = 'auto'")
    assert _first_number(words(equation.p).split("above ")[1]) == pytest.approx(cut, abs=1e-3)


@pytest.mark.parametrize("panel", ["pair", "core"])
def test_an_entered_or_derived_panel_has_the_equation_that_export_locks(changeable, page, tmp_path, panel):
    query = f"""select term, coefficient, centre, factor, threshold
        from model_terms join model_equations using (run_id, panel, classifier)
        where panel = '{panel}' order by position"""
    entered = changeable.sql(query)
    assert len(entered) == len(changeable.panel(panel).features) + 1
    assert any(words(each).startswith(f"{panel}: auto") for each in page.select(".equation h4"))
    changeable.export(panel, output=tmp_path / "model.json")
    pd.testing.assert_frame_equal(changeable.sql(query), entered)


def test_every_rate_has_its_stored_interval(full, page):
    stored = full.sql("from metrics where panel = 'pair' and classifier = 'SVM'").set_index("metric")
    [line] = [line for line in _under(table(page, "Estimates."), "pair") if "frozen transfer SVM" in line]
    rates = stored.loc[["sensitivity", "specificity", "ppv", "npv", "accuracy", "balanced_accuracy"]]
    assert line[-7:-1] == [f"{rate.value:.0%} {rate.ci_low:.0%} to {rate.ci_high:.0%}" for rate in rates.itertuples()]


def test_the_methods_name_diagnoses_and_filters_as_the_data_do(page):
    methods = words(page.select("section")[-2])
    assert "The cohort north took 24 samples, with north as “site”" in methods
    assert f"The cohort not north took 24 samples, with {STRATUM} as “site”" in methods
    assert "By “diagnosis” it had 24 cases (AD) and 24 controls (healthy)." in methods


def test_calibration_equals_statsmodels(full, page):
    found = full.sql("from predictions where panel = 'auto' and classifier = 'auto' and is_corrected")
    log_odds, is_case = logit(found.probability), found.is_case.astype(float)
    slope = sm.Logit(is_case, sm.add_constant(log_odds)).fit(disp=0).params.iloc[1]
    intercept = sm.Logit(is_case, np.ones(len(found)), offset=log_odds).fit(disp=0).params.iloc[0]
    line = _under(table(page, "Calibration."), "auto")[0]
    expected = [slope, intercept, brier_score_loss(is_case, found.probability), 0.25]
    assert [_first_number(cell) for cell in line[2:6]] == pytest.approx(expected, abs=0.0051)


def test_repeats_of_a_specimen_are_one_subject_in_what_the_report_works_out(changeable):
    with duckdb.connect(changeable.path) as connection:
        connection.execute(
            """insert into ph_history.sample_matches by name
            select run_id, 'first' as other_cohort, 'c1-000' as sample_id,
                unnest(['c1-001', 'c1-002']) as other_sample_id, 1 as correlation
            from audits where cohort = 'first' and other_cohort is null"""
        )
        scope = read_scope(connection, None)
        [nested] = [row for row in appraised(scope) if row["panel"] == "auto"]
        columns = scope.columns(predictions_query([nested]))
    assert np.bincount(columns["subject"]).tolist() == [3] + [1] * 45


def test_subgroups_equal_scikit_learns(full, page):
    found = full.sql(
        """select sex, age, samples.stratum, samples.is_case, score
        from predictions join samples using (cohort, sample_id)
        where panel = 'pair' and classifier = 'SVM' and protocol = 'transfer' and is_corrected"""
    )
    lines = [line[-6:] if line[-1] == "" else line[-5:] for line in table(page, "Subgroups: pair on second")]
    shown = {line[0]: line for line in lines}
    median = found.age.median()
    groups = {
        "female": found.sex == "female",
        f"over {median:g}": found.age > median,
        STRATUM: found.stratum == STRATUM,
    }
    for name, is_member in groups.items():
        own = found[is_member]
        assert shown[name][1] == f"{own.is_case.sum()} / {(~own.is_case).sum()}"
        assert _first_number(shown[name][2]) == pytest.approx(roc_auc_score(own.is_case, own.score), abs=0.0051)


def test_markers_have_their_levels_and_direction_in_the_validation_cohort(page):
    own, validated = _under(table(page, "levels and direction"), "pair")[:2]
    logs = np.log2(cohort_frame(2).APOE)
    assert (own[:2], validated[0], validated[3]) == (["APOE", "first"], "second", "higher")
    medians = [logs[:24].median(), logs[24:48].median()]
    assert [_first_number(cell) for cell in validated[1:3]] == pytest.approx(medians, abs=0.0051)


def test_named_attributes_are_in_the_cohort_table(full, page, tmp_path):
    lines = _under(table(page, "Attributes."), "first")
    assert lines[1] == ["north", "12 50%", "12 50%"]
    assert _first_number(lines[2][2]) == cohort_frame(1).age[:24].median()
    with pytest.raises(WarehouseError, match="Did you mean 'site'"):
        full.report(output=tmp_path / "r.html", attributes="sight")


def test_fishers_test_is_shown_for_transfers_only(page):
    texts = drawn_texts(exhibit(page, "Confusion matrices"))
    before = [texts[at - 1] for at, text in enumerate(texts) if text.startswith("p ")]
    assert before
    assert all(text.startswith("frozen transfer") for text in before)
    assert COHORT in texts


def test_what_the_methods_cite_is_in_their_references(page):
    methods = page.select("section")[-2]
    cited = [words(each).split(". ")[0].removesuffix(" et al") for each in methods.select(".references li")]
    assert {"Cox 1958", "Huber 1964", "Long", "Varma and Simon 2006"} <= set(cited)
    assert "Tibshirani 1996" not in cited


def test_the_checklists_point_at_what_is_there(page):
    lines = page.select("#checklists tbody tr")
    assert len(lines) == len(TRIPOD) + len(STARD) == 52 + 34
    links = page.select("#checklists a")
    assert all(words(link) in words(page.select_one(link["href"])) for link in links)
    places = {place for item in (*TRIPOD, *STARD) for place in item.places}
    assert {words(link) for link in links} == places - {outcomes.BY_CLASS, outcomes.CLASS_CURVES}
    assert "The authors' to write" in words(next(line for line in lines if "Ethics" in words(line)))


def test_a_held_out_site_is_a_split(page):
    texts = drawn_texts(exhibit(page, "Sample flow"))
    assert (texts.count("split"), texts.count("6 excluded"), texts.count("12 cases, 12 controls")) == (1, 5, 2)
    assert not any("filter" in text for text in texts)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("There is no file /home/a b/data/x.csv. Put it in /srv/y.csv", "There is no file x.csv. Put it in y.csv"),
        ("'C:\\Users\\me\\x.csv', row 3: 1/2 and/or", "'x.csv', row 3: 1/2 and/or"),
        ("Cannot reach https://example.org/a/b.gz", "Cannot reach https://example.org/a/b.gz"),
    ],
)
def test_a_skipped_steps_reason_names_no_folder(text, shown):
    assert without_folders(text) == shown
