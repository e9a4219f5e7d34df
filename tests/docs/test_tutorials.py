import re
import shutil

import pandas as pd
import pytest

from panelhouse import Warehouse
from panelhouse.analysis.errors import joined
from tests.docs.pages import DOCS, run_commands, run_python

pytestmark = pytest.mark.xdist_group("docs")


@pytest.mark.slow
def test_two_series_go_from_files_to_a_report(shared, tmp_path):
    for name in ("GSE55457_series_matrix.txt.gz", "GSE55235_series_matrix.txt.gz", "GPL96.txt.gz"):
        shutil.copy(shared / "data" / "geo" / name, tmp_path)
    printed = run_commands("tutorial-geo.md")
    for claim in ("13 cases, 10 controls", "10 cases, 10 controls", "10 of 13 cases and 2 of 10", "uncalibrated"):
        assert claim in printed
    warehouse = Warehouse(quiet=True)
    assert warehouse.panel("arthritis").features[0] in (tmp_path / "arthritis.html").read_text(encoding="utf-8")

    calls = pd.read_csv("calls.csv").predicted_case
    assert (calls[20:].sum(), (~calls[:10]).sum()) == (9, 8)

    predicted = warehouse.predict("arthritis", "GSE55235_series_matrix.txt.gz").frame.set_index("sample_id").score
    for query in ("from predictions where protocol = 'transfer'", "from model_scores where cohort = 'GSE55235'"):
        scores = warehouse.sql(query).set_index("sample_id").score
        assert len(scores) >= 20
        assert (scores - predicted[scores.index]).abs().max(skipna=False) < 1e-9


def test_a_workbook_goes_to_a_report_and_a_calibrated_model(shared, tmp_path):
    shutil.copy(shared / "data" / "bader2020" / "Alzheimer.xlsx", tmp_path)
    page = " ".join((DOCS / "tutorial.md").read_text(encoding="utf-8").split())
    printed = run_commands("tutorial.md")
    for claim in ("59 cases, 78 controls", "29 cases, 31 controls", "'_collection site' is the largest", "30 of 1,509"):
        assert claim in printed
    assert re.search("^  (panelhouse define .*)", printed, re.MULTILINE)[1] in page
    assert printed.count("the label follows age") == 1
    assert printed.count("confounded, uncalibrated") == 3
    assert "¶" not in (tmp_path / "report.html").read_text(encoding="utf-8")

    warehouse = run_python("tutorial.md")["warehouse"]
    five = warehouse.panel("five")
    assert joined(five.genes) in page
    [nested] = [e for e in five.estimates if (e.protocol, e.classifier, e.is_corrected) == ("nested", "auto", True)]
    assert f"an AUC of {nested.metrics['auc'].value:.2f}" in page
    query = """select panel, auc, gain, sensitivity, specificity from panel_protocols
        join (select run_id, estimate_id, gain from added_value) using (run_id, estimate_id) where cohort = 'sweden'"""
    rows = warehouse.sql(query).to_numpy()
    assert len(rows) == 3
    for panel, *figures in rows:
        assert f"| `{panel}` | {' | '.join(f'{each:.2f}' for each in figures)} |" in page
    assert warehouse.sql("from significance_tests").p_value.item() > 0.05
    assert "_mmse score" in (tmp_path / "report.html").read_text(encoding="utf-8").lower()

    frozen = warehouse.predictions("five").query("cohort == 'sweden'").set_index("sample_id")
    calls, is_case = pd.read_csv("calls.csv", index_col="sample_id").predicted_case, frozen.is_case
    assert (
        f"finds {calls[is_case].sum()} of the 29 cases, where it found {frozen.predicted_case[is_case].sum()}" in page
    )
    assert f"clears {(~calls[~is_case]).sum()} of the 31 controls" in page
