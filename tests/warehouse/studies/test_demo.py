import re
import shlex

from panelhouse.studies.demonstration import QUERIES
from tests.warehouse.synthetic import rows


def test_the_demo_adds_an_honest_panel_to_a_warehouse_and_can_run_again(finished):
    others = "from ph_raw.input_versions where name not like 'demo%' order by all"
    before = rows(finished, others)
    demo = finished.demo()
    assert rows(finished, others) == before

    [panel] = demo.study.panels
    honest = [e for e in panel.estimates if e.classifier == "auto" and not e.is_optimistic]
    assert {estimate.protocol for estimate in honest} >= {"nested", "transfer"}
    assert all(estimate.metrics["auc"].ci_low > 0.5 for estimate in honest)
    assert not any(feature.startswith("_") for feature in panel.features)
    included = "select count(*), count(distinct sample_id) from samples where cohort like 'demo%' and {}"
    assert rows(finished, included.format("exclusion_reason is null")) == [(333, 333)]

    commands = [shlex.split(line) for line in re.findall(r"(?m)^  panelhouse (sql .*)$", str(demo))]
    assert commands == [["sql", "--db", str(finished.path), query] for query in QUERIES]
    for query in QUERIES:
        assert len(finished.sql(query)) >= 5

    assert panel.features[0] in demo.report.read_text(encoding="utf-8")
    assert str(demo).endswith(str(demo.report))
    assert finished.run("demo").done == ()
