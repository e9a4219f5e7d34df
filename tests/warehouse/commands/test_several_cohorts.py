import shutil

import pytest

from panelhouse import Warehouse, WarehouseError
from panelhouse.analysis.errors import AnalysisError
from tests.warehouse.synthetic import LABELS, PLANTED, cohort_frame, rows


@pytest.fixture(scope="module")
def several(_built_file, tmp_path_factory):
    warehouse = Warehouse(shutil.copy(_built_file, tmp_path_factory.mktemp("several")), quiet=True)
    warehouse.load_table(cohort_frame(3, prefix="t"), name="third")
    warehouse.define("third", **LABELS)
    warehouse.load_table(cohort_frame(4, prefix="c")[24:48], name="controls")
    warehouse.define("controls", label="diagnosis", control="healthy")
    warehouse.define("cases", dataset="third", **LABELS, where="sample_id=t00*")
    warehouse.panel_add("p", PLANTED, cohort="first")
    return warehouse


def test_several_transfers_are_stored_as_if_alone_and_summarised(several, tmp_path):
    alone = several.validate("p", on="third", protocols="transfer").estimates[0]
    study = tmp_path / "together.toml"
    study.write_text('[[validate]]\npanel = "p"\non = ["third", "second", "controls"]\nprotocols = "transfer"')
    several.run(study)
    found = several.validate("p", on=["third", "second", "controls"], protocols="transfer", reuse=True)
    by_cohort = {each.cohort: each for each in found.estimates if each.classifier == alone.classifier}
    assert by_cohort["third"].metrics == alone.metrics
    summary = by_cohort["controls+second+third"]
    aucs = sorted(by_cohort[name].metrics["auc"].value for name in ("second", "third"))
    assert summary.protocol == "next_cohort"
    assert summary.metrics["auc"].ci_low < aucs[0] <= summary.metrics["auc"].value <= aucs[1]
    assert found.messages[0].startswith("The panel transfers")
    assert rows(several, "select parameters->>'on' from runs where run_id = ?", alone.run_id) == [("third",)]
    page = several.report("together", output=tmp_path / "report.html").read_text()
    assert page.index("The next cohort, from frozen") < page.index("Frozen and applied to")
    with pytest.raises(WarehouseError, match="Reference samples belong to one cohort"):
        several.validate("p", on=["second", "third"], reference_samples="t000")


def test_the_left_out_cohorts_lead_and_the_nested_estimate_follows(several, tmp_path):
    panel = several.select("first", name="pooled", pooled_with=["second", "third"], repeats=1)
    assert "over 3 left-out cohorts" in panel.messages[0]
    assert "Nested AUC" in panel.messages[1]
    stored = rows(several, "select next_cohort from panel_scores where panel = 'pooled' and metric = 'auc'")
    assert stored == [(panel.estimates[0].metrics["auc"].value,)]
    page = several.report(output=tmp_path / "report.html").read_text()
    assert page.index("The next cohort, from leaving out") < page.index("Nested cross-validation in")


@pytest.mark.parametrize(("cohort", "rate", "n"), [("controls", "specificity", 24), ("cases", "sensitivity", 10)])
def test_a_cohort_of_one_class_gives_its_own_rate(several, cohort, rate, n):
    found = several.validate("p", on=cohort)
    calls = several.predictions("p").query("cohort == @cohort and protocol == 'transfer'")
    assert len(calls) == n
    assert found.estimates[0].metrics[rate].value == pytest.approx((calls.is_case == calls.predicted_case).mean())
    assert "auc" not in found.estimates[0].metrics
    assert rate in found.messages[1]


def test_a_cohort_of_one_class_is_refused_where_two_are_needed(several):
    several.panel_add("untrainable", PLANTED, cohort="controls")
    for refused in (
        lambda: several.select("controls", name="q"),
        lambda: several.meta("m", ["first", "controls"]),
        lambda: several.validate("p", on="controls", protocols="loocv"),
        lambda: several.validate("untrainable", on="first"),
        lambda: several.compare("p", "p", on="controls"),
    ):
        with pytest.raises(AnalysisError, match="one class"):
            refused()


def test_a_class_that_is_lost_for_lack_of_ages_is_no_cohort_of_one_class(built):
    frame = cohort_frame(5)
    built.load_table(frame.assign(age=frame.age.where(frame.diagnosis != "AD")), name="ageless")
    with pytest.raises(WarehouseError, match="would have 0 cases"):
        built.define("ageless", **LABELS)
