"""What the report says, against what the warehouse holds."""

import re
import subprocess
import sys

import pytest

from panelhouse.errors import WarehouseError
from panelhouse.marts.builds import reading_marts
from panelhouse.report.sections import SECTIONS
from tests.warehouse.report.pages import COHORT, MARKER, PANEL, STRATUM, card, drawn_texts, exhibit, read, table, words
from tests.warehouse.synthetic import rows

pytestmark = pytest.mark.xdist_group("report")


def _sections(page):
    return [words(link) for link in page.select("nav a")]


def test_every_section_with_results_is_there(page):
    assert _sections(page) == [*(section.title for section in SECTIONS), "Checklists"]


def test_the_report_starts_without_the_libraries_that_fit_models():
    code = "import sys, panelhouse.report.commands; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"dbt", "numba", "pandas", "scipy.stats", "sklearn", "statsmodels"}.isdisjoint(loaded)


def test_every_exhibit_shows_sql_that_runs(full, page):
    assert all(each.select("details.sql") for each in page.select("figure, .passage"))
    queries = {each.get_text() for each in page.select("details.sql pre")}
    assert len(queries) > 30
    with reading_marts(full) as connection:
        assert [query for query in queries if not connection.execute(query).fetchall()] == []


def test_the_file_has_no_script_and_refers_to_nothing_outside_it(page):
    assert not page.select("script, iframe, object, embed, form")
    assert not [name for tag in page.find_all() for name in tag.attrs if name.startswith("on")]
    addresses = [tag[name] for tag in page.find_all() for name in ("src", "href") if tag.has_attr(name)]
    assert all(address.startswith(("data:", "#")) for address in addresses)
    assert not re.search(r"url\(|@import", page.style.get_text())
    assert all(len(image["alt"]) > 20 for image in page.select("img"))


@pytest.mark.parametrize(("panel", "protocol", "classifier"), [("pair", "transfer", "SVM"), ("auto", "nested", "auto")])
def test_a_panel_opens_with_its_own_classifiers_honest_estimate(full, page, panel, protocol, classifier):
    [(auc, low, high)] = rows(
        full,
        """select value, ci_low, ci_high from metrics
        where panel = ? and protocol = ? and classifier = ? and metric = 'auc' and is_corrected""",
        *(panel, protocol, classifier),
    )
    assert [words(each) for each in card(page, panel).select(".score")] == [f"AUC {auc:.3f} {low:.2f} to {high:.2f}"]


@pytest.mark.parametrize(("panel", "why"), [("core", "they are optimistic"), ("unvalidated", "not been validated")])
def test_a_panel_without_an_honest_estimate_says_so_and_shows_no_number(page, panel, why):
    assert "No honest estimate" in words(card(page, panel))
    assert why in words(card(page, panel))
    assert not card(page, panel).select(".score")


def test_the_opening_says_when_an_estimate_is_confounded_or_uncalibrated(page):
    assert "no evidence for or against" in words(card(page, "confounded"))
    assert "threshold does not carry over" in words(card(page, PANEL))
    assert "Sensitivity" not in words(card(page, PANEL))


def test_the_audits_findings_are_in_the_opening(full, page):
    found = rows(full, "select message from findings where kind in ('confounding', 'scale_shift')")
    assert found
    assert all(message in page.select_one("section").get_text() for (message,) in found)


def test_marks_follow_the_numbers_into_tables_and_figures(page):
    lines = table(page, "Estimates.")
    assert all("†" in line[-1] for line in lines if "search score" in " ".join(line))
    assert {"", "†", "‡", "†‡", "§"} <= {line[-1] for line in lines}
    assert "Uncalibrated: levels have shifted" in words(exhibit(page, "Estimates."))
    assert "Path †‡" in drawn_texts(exhibit(page, "Selection of confounded"))
    assert any(text.endswith(") §") for text in drawn_texts(exhibit(page, f"Curves for {COHORT}, frozen")))


def test_the_classifier_table_has_each_classifiers_errors(full, page):
    stored = rows(
        full,
        """select classifier, false_negatives, false_positives from estimates
        where panel = 'pair' and protocol = 'transfer' and classifier not in ('SVM', 'covariates', 'combined')""",
    )
    shown = {name: [float(cell) for cell in cells] for name, *cells in table(page, "Errors on second")}
    assert len(shown) == 24
    assert shown == {name: pytest.approx([fn + fp, fn, fp], abs=0.051) for name, fn, fp in stored}


def test_published_figures_stand_beside_ours(full, page):
    assert [line[-3:-1] for line in table(page, "Published and measured")] == [["25", "24"], ["0.125", "not measured"]]
    [(errors,)] = rows(full, "select errors from classifier_errors where classifier = 'J48' and test_set = 'second'")
    series = {label: [float(cell) for cell in cells] for label, *cells in table(page, "Table 2 of the publication")}
    assert series["J48"] == [6, errors]


def test_the_methods_give_versions_seeds_and_settings(page):
    methods = words(page.select("section")[-2])
    assert re.search(r"panelhouse \d.*scikit-learn \d", methods)
    assert all(fact in methods for fact in ("The seed was 0", "5-fold", "in 20 splits", "corrected for age and sex"))


def test_names_stay_text_in_the_page_and_in_its_figures(page):
    assert all(name in page.get_text() for name in (PANEL, COHORT, STRATUM, MARKER, "<i>Invented</i>"))
    drawn = drawn_texts(page)
    assert {PANEL, STRATUM} <= set(drawn)
    assert any(text.startswith("_<script>") for text in drawn_texts(exhibit(page, f"Curves for {COHORT}, frozen")))
    assert any(text.endswith("$\\q$") for text in drawn)


def test_a_studys_report_covers_its_members_only_and_shows_what_went_stale(changeable, tmp_path):
    changeable.remove("second", kind="cohort", confirm=True)
    changeable.define("second", label="diagnosis", case="PD", control="healthy")
    page = read(changeable.report("small", output=tmp_path / "study.html"))
    assert page.h1.get_text() == "A <b>synthetic</b> study"
    assert [each.h3.get_text() for each in page.select("article.panel")] == ["pair"]
    text = " ".join([words(page), *drawn_texts(page)])
    assert not re.search(rf"\baged|{re.escape(COHORT)}|unvalidated", text)
    assert {"Strata", "Relation graph"}.isdisjoint(_sections(page))
    assert "stale" in words(card(page, "pair"))
    assert table(page, "Estimates.")[-1][-1] == "¶"


def test_a_warehouse_without_results_reports_its_cohorts(built, tmp_path):
    page = read(built.report(output=tmp_path / "report.html"))
    assert _sections(page) == ["Summary", "Samples", "Methods"]
    assert "Not audited first; second" in words(page)
    assert {"54 samples loaded", "6 excluded", "24 cases, 24 controls"} <= set(drawn_texts(page))


@pytest.mark.parametrize(
    ("study", "output", "message"),
    [("smal", "r.html", "Did you mean 'small'"), (None, "r.pdf", "print it"), (None, "no/r.html", "Cannot write")],
)
def test_a_refused_report_leaves_no_file(full, tmp_path, study, output, message):
    with pytest.raises(WarehouseError, match=message):
        full.report(study, output=tmp_path / output)
    assert list(tmp_path.iterdir()) == []


def test_a_pooled_panel_is_reported_with_each_cohort_left_out(built, tmp_path):
    built.select("first", name="both", pooled_with="second", max_size=1, repeats=1)
    page = read(built.report(output=tmp_path / "report.html"))
    assert "1 marker, selected on first and second" in words(card(page, "both"))
    assert "Nested cross-validation in first+second" in words(card(page, "both"))
    assert [line[-5] for line in table(page, "levels and direction")[1:]] == ["first", "second"]
    assert table(page, "What was done")[0] == ["first and second, for both"]
    assert "by a panel that was selected without it" in words(page.select("section")[-2])
    assert [line[:2] for line in table(page, "Estimates by stratum")[1:]] == [
        ["first", "24 / 24"],
        ["second", "24 / 24"],
    ]


def test_among_the_24_classifiers_the_first_stands_for_a_panel_and_not_the_best(built, tmp_path):
    built.panel_add("weak", ["CLU", "EGF"], cohort="first")
    built.validate("weak", on="second", classifier="all")
    said = words(card(read(built.report(output=tmp_path / "report.html")), "weak"))
    assert "classifier PAM" in said
    assert "taken to have been chosen on none of these samples" in said
