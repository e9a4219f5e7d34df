"""What commands print, and what their results show in a notebook."""

import shlex
import shutil
from base64 import b64decode

import pytest
from bs4 import BeautifulSoup
from scipy.special import expit
from typer.testing import CliRunner

from panelhouse import Warehouse
from panelhouse.analysis.notes import Note
from panelhouse.cli import app
from panelhouse.telling import account
from panelhouse.wording import word
from tests.warehouse.synthetic import GENES, LABELS, PLANTED, cohort_frame

pytestmark = pytest.mark.xdist_group("terminal")


@pytest.fixture(scope="module")
def store(_built_file, tmp_path_factory):
    warehouse = Warehouse(shutil.copy(_built_file, tmp_path_factory.mktemp("terminal")), quiet=True)
    older, plated = cohort_frame(3, prefix="o"), cohort_frame(4, prefix="p")
    older.loc[:23, "age"] += 12
    plated["plate"] = ["a"] * 24 + ["b"] * 30
    plated["APOE"] *= 4
    noise = cohort_frame(3, prefix="n").drop(columns=["age", *GENES[:3]])
    for name, frame in {"older": older, "plated": plated, "noise": noise}.items():
        warehouse.load_table(frame, name=name)
        warehouse.define(name, **LABELS)
    return warehouse


def printed(store, line):
    return CliRunner().invoke(app, ["--db", str(store.path), *shlex.split(line)], catch_exceptions=False).stdout


def pictures(result):
    images = BeautifulSoup(result._repr_html_(), "html.parser").select("figure img")
    return {image["alt"]: b64decode(image["src"].partition(",")[2]).decode() for image in images}


def test_the_answer_leads_and_a_finding_is_said_once(store, tmp_path):
    shown = printed(store, "select older --name 'my panel' --repeats 1 --prevalence 0.1 --threshold sensitivity=0.9")
    lead, table, *_, next_step = shown.split("\n\n")
    answer, members, cut, predictive = lead.splitlines()
    assert answer.startswith("Nested AUC")
    assert members.startswith("Panel my panel (auto, on older): ")
    threshold = store.export("my panel", output=tmp_path / "model.json").model.classifier.formula.threshold
    assert f"sensitivity=0.9 is a score of {threshold:.3g}, or a probability of {expit(threshold):.2g}" in cut
    ppv, npv = store.sql("from operating_points where prevalence = 0.1 order by estimate_id, metric desc").value[:2]
    assert f"PPV {ppv:.2f} (" in predictive
    assert f"NPV {npv:.2f} (" in predictive
    assert [line.split()[0] for line in table.splitlines()[2:]] == ["nested"]
    assert next_step == f"Next: panelhouse validate 'my panel' --on COHORT --db {store.path}\n"
    assert shown.count("follows age") == 1

    again = store.validate("my panel", protocols="loocv")
    assert str(again).startswith("Panel my panel in older, by loocv: balanced accuracy")
    assert str(again).count("helped to choose") == 1
    assert any("follows age" in each.message for each in again.findings)
    assert "follows age" not in str(again)
    assert str(store.audit("older")).startswith(f"The audit of older has {len(again.findings)} finding")
    assert all(part in str(store.describe("my panel")) for part in ("follows age", "search", "by number of markers"))


def test_pooled_cohorts_have_a_short_name_and_each_caution_once(store):
    lead, table, key, *rest = str(store.select("first", name="pooled", pooled_with="plated", repeats=1)).split("\n\n")
    assert "over 2 left-out cohorts" in lead.splitlines()[0]
    assert [line.split()[1] for line in table.splitlines()[2:]] == ["pooled", "first", "plated"]
    shown = "\n".join([lead, key, *rest])
    assert shown.count("separate the disease") == shown.count("follows plate") == key.count("plated (") == 1
    assert shown.lower().count("levels") == 1
    assert "first+plated" not in shown + str(store.validate("pooled", on="second", protocols="transfer"))


def test_a_shift_is_said_once_with_its_marker(store):
    store.panel_add("planted", PLANTED, cohort="second")
    shown = str(store.validate("planted", on="plated", protocols="transfer"))
    assert shown.count("Levels have shifted since training (APOE)") == shown.lower().count("levels") == 1


def test_chance_is_said_before_any_marker(store):
    store.panel_add("junk", GENES[5:7], cohort="first")
    first_lines = {
        "This search found nothing": store.select("noise", name="q", repeats=1),
        "are no findings": store.differential("noise"),
        "; not shown to be better than chance": store.validate("junk", on="second", protocols="transfer"),
        "which is not shown to be better than chance": store.validate("junk", protocols="holdout", splits=10),
    }
    for claim, result in first_lines.items():
        line = str(result).splitlines()[0]
        assert claim in line
        assert not any(gene in line for gene in GENES)


def test_a_notebook_shows_each_results_own_figures(store, tmp_path):
    panel = store.select("second", name="<b>", repeats=1)
    moved = store.validate("<b>", on="first", protocols="transfer")
    study = tmp_path / "s.toml"
    study.write_text('[[differential]]\ncohort = "second"')
    expected = [
        (panel, ["curves of <b> on second", "APOE"]),
        (moved, ["curves of <b> on first"]),
        (store.qc("first", output=tmp_path / "qc.html"), ["first components", "grid of attributes"]),
        (store.differential("first"), ["effect in first"]),
        (store.meta("m", ["first", "second"]), ["Forest plots"]),
        (store.predict("<b>", cohort_frame(9)), ["54 scores"]),
        (store.run(study), ["effect in second"]),
    ]
    for result, claims in expected:
        drawn = pictures(result)
        assert len(drawn) >= len(claims)
        assert all(claim in alt for claim, alt in zip(claims, drawn, strict=False)), list(drawn)
        assert all("<svg" in svg for svg in drawn.values())
    assert len(pictures(moved)) == 1
    assert "<b>" not in panel._repr_html_()

    store.select("second", name="<b>", repeats=1, max_size=1)
    assert not pictures(panel)
    assert "<table>" in panel._repr_html_()


def test_the_kinds_that_have_a_place_are_those_of_real_notes():
    known = {object.__new__(note).kind for note in word.registry if issubclass(note, Note)}
    lists = [each for each in vars(account).values() if isinstance(each, tuple) and each is not account._REFITS]
    assert {account._SUMMARY, *(kind for each in lists for kind in each)} <= known
