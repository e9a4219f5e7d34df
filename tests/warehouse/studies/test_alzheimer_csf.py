"""The study of five real cohorts, without its nested estimate."""

import pytest

from tests.warehouse.studies.shipped import reduced
from tests.warehouse.synthetic import rows


@pytest.mark.slow
def test_five_cohorts_give_known_markers_and_a_panel_that_transfers(empty, shared, tmp_path):
    for file in [*(shared / "data/alzheimer").iterdir(), shared / "data/bader2020/Alzheimer.xlsx"]:
        (tmp_path / file.name).symlink_to(file)
    study = empty.run(reduced("alzheimer_csf", tmp_path, select="nested = false"))
    [ranking], [panel] = study.rankings, study.panels
    assert {"MAPT", "YWHAZ"} <= {marker for marker, *_ in ranking.top.rows}
    assert rows(empty, "select sum(n_cases), sum(n_controls) from meta_cohorts") == [(117, 123)]
    assert panel.messages[0].startswith("The panel transfers")
    assert len({each.stratum for each in panel.estimates if each.protocol == "transfer" and each.stratum}) == 5
    assert rows(empty, "select n_cases, n_controls from estimates where cohort = 'kiel'") == [(0, 16)]
