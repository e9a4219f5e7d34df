from tests.warehouse.synthetic import GENES, LABELS, cohort_frame


def test_the_answer_leads_and_a_finding_is_said_once(built):
    frame = cohort_frame(3)
    frame.loc[:23, "age"] += 12
    built.load_table(frame, name="older")
    built.define("older", **LABELS)
    panel = built.select("older", name="p", repeats=1, prevalence=0.1)
    members, headlines, table, *_, next_step = str(panel).split("\n\n")
    assert members.startswith("Panel p")
    assert headlines.startswith("Nested AUC")
    assert "PPV at a prevalence of 0.1" in headlines
    assert [line.split()[0] for line in table.splitlines()[2:]] == ["nested", "search"]
    assert next_step.startswith("Next: panelhouse validate p")
    assert "follows age" in str(panel)

    again = built.validate("p", protocols="loocv")
    assert again.findings == panel.findings
    assert "follows age" not in str(again)
    assert "follows age" in str(built.audit("older"))

    built.load_table(frame.drop(columns=["age", *GENES[:3]]), name="noise")
    built.define("noise", **LABELS)
    assert str(built.select("noise", name="q", repeats=1)).startswith("This search found nothing")
