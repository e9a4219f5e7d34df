import shutil

import pandas as pd
import pytest

from panelhouse import Warehouse
from tests.docs.pages import run_commands, run_python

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


def test_a_spreadsheet_goes_to_a_prediction():
    run_python("tutorial-spreadsheet.md")
    printed = run_commands("tutorial-spreadsheet.md")
    for claim in ("40 cases, 40 controls", "Scale: log2", "Corrected for age, sex"):
        assert claim in printed
    assert {"GFAP", "NEFL"} <= set(Warehouse().panel("plasma3").features)
    calls = pd.read_csv("calls.csv")
    assert dict(zip(calls.sample_id, calls.predicted_case, strict=True)) == {"P80": True, "P81": False, "P82": True}
