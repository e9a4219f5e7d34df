import shlex

import numpy as np
import pytest
from sklearn.decomposition import PCA
from typer.testing import CliRunner

from panelhouse import WarehouseError
from panelhouse.cli import app
from tests.warehouse.report.pages import MARKER, drawn_texts, read, words
from tests.warehouse.synthetic import GENES, LABELS, cohort_frame, rows


def paste(arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_the_table_equals_scikit_learns_components(built, tmp_path):
    with pytest.raises(WarehouseError, match="Did you mean 'site'"):
        built.qc("first", by="sight", output=tmp_path / "qc.html")
    found = built.qc("first", output=tmp_path / "qc.html")
    logs = np.log2(cohort_frame(1)[GENES][:48])
    stored = np.array(rows(built, "select level, share_missing, pc1, pc2, pc3 from sample_quality order by sample_id"))
    assert np.abs(stored) == pytest.approx(np.c_[logs.median(axis=1), np.zeros(48), np.abs(PCA(3).fit_transform(logs))])
    assert found.messages[0].startswith("The outcome, 'diagnosis', is the largest")
    assert "components:first" in built.figures()
    query = "select share_explained from component_attributes where attribute = 'diagnosis' and component = 1"
    assert found.explained.rows[0][:2] == ("diagnosis", f"{rows(built, query)[0][0]:.0%}")
    assert "--leave-out-strata" in found.commands[-1]


def test_the_page_shows_a_plate_an_outlier_and_a_swap_and_its_commands_work(built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame, generator = cohort_frame(3, others=0), np.random.default_rng(0)
    frame["plate's id"] = frame.pop("site").replace("south", MARKER)
    frame[GENES[2:]] *= 2.0 ** np.outer(frame["plate's id"] == MARKER, np.resize([2, -2], 10))
    frame["XIST"] = 2 ** generator.normal(np.where(frame.sex == "F", 9, 7), 0.1)
    frame.loc[5, GENES[:6]] = np.nan
    frame.loc[5, "sample_id"] = "s[1]*"
    (tmp_path / "fix.csv").write_text(f"sample_id,sex\ns009,{'M' if frame.sex[9] == 'F' else 'F'}\n")
    built.load_table(frame, name="it's", attributes="none")
    built.define("it's", **LABELS, overrides="fix.csv")
    found = built.qc("it's", by="age")
    page = read(tmp_path / "qc-it_s.html")
    assert words(page.select_one(".caution")).startswith("'plate's id' is the largest")
    assert {"plate's id", "age", "diagnosis", "s009"} <= set(drawn_texts(page))
    assert not page.select("script, img[onerror]")
    assert [each.get_text() for each in page.select("pre.command")] == list(found.commands)
    assert [shlex.split(line)[1] for line in found.commands] == ["define", "define", "differential", "select"]
    for line in found.commands[:2]:
        paste(shlex.split(line)[1:])
    assert built.describe("it's_clean").groups.rows[-1][-1] == "s009, s[1]*"
    defined = "select batch_key, sample_id from ph_raw.cohort_definitions join ph_raw.cohort_overrides using (cohort)"
    assert rows(built, defined) == [("plate's id", "s009")] * 2


@pytest.mark.parametrize(("n_swapped", "is_offered"), [(1, True), (4, False)])
def test_no_cleaned_cohort_is_offered_that_would_lack_a_class(built, tmp_path, n_swapped, is_offered):
    frame = cohort_frame(3, others=0)
    frame["diagnosis"] = np.where(frame.index < 4, LABELS["case"], LABELS["control"])
    is_female = (frame.sex == "F") != (frame.index < n_swapped)
    frame["XIST"] = 2 ** np.random.default_rng(0).normal(np.where(is_female, 9, 7), 0.1)
    built.load_table(frame, name="few")
    built.define("few", **LABELS)
    found = built.qc("few", output=tmp_path / "qc.html")
    assert any("few_clean" in line for line in found.commands) == is_offered
