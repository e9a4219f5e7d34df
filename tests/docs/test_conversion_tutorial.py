import re
import shutil

import pytest

from panelhouse import Warehouse
from tests.docs.pages import DOCS, run_commands

PAGE = "tutorial-conversion.md"


def test_a_series_goes_to_a_report_with_the_figures_of_the_page(shared, tmp_path):
    shutil.copy(shared / "data" / "alzheimer" / "GSE150693_series_matrix.txt.gz", tmp_path)
    printed, page = run_commands(PAGE), " ".join((DOCS / PAGE).read_text(encoding="utf-8").split())
    for claim in ("83 events, 114 censored", "0 of 2,562 features", "no findings"):
        assert claim in printed

    warehouse = Warehouse(quiet=True)
    curve = warehouse.sql("from size_curves order by size")
    panel = warehouse.sql("from metrics where classifier = 'auto' and is_corrected and metric = 'c_index'").iloc[0]
    added = warehouse.sql("from added_value").iloc[0]
    for claim in (
        f"five miRNAs | {panel.value:.2f} ({panel.ci_low:.2f} to {panel.ci_high:.2f})",
        f"Age, sex and APOE | {added.covariates_only:.2f} | | Both | {added.combined:.2f}",
        f"the gain is {added.gain:z.2f}, with an interval from {added.ci_low:.2f} to {added.ci_high:.2f}",
    ):
        assert claim in page
    assert len(warehouse.panel("conversion").features) == 5
    assert curve["value"].iloc[-1] == pytest.approx(panel.value, abs=0.03)

    report = (tmp_path / "conversion.html").read_text(encoding="utf-8")
    for title in re.findall(r'"([A-Z][^"]+)" has', page):
        assert title in report
    assert "Kaplan-Meier curves" in report
