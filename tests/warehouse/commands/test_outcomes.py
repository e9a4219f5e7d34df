"""A time to an event, a number and several classes, from a file to a report, on one build of the marts."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn.metrics import balanced_accuracy_score, brier_score_loss, roc_auc_score
from statsmodels.duration.hazard_regression import PHReg

from panelhouse import Warehouse, WarehouseError
from panelhouse.analysis.errors import AnalysisError
from panelhouse.inputs.outcomes import check_commas
from tests.warehouse.report.pages import drawn_texts, exhibit, read, table, words

pytestmark = pytest.mark.xdist_group("outcomes")

DEFINITIONS = {
    "time": {"time": "months", "label": "status", "case": "converted", "control": "stable", "horizon": 12},
    "number": {"outcome": "mmse"},
    "classes": {"label": "diagnosis", "classes": ["AD=alz*", "FTD=fronto*", "control=healthy", "control=normal"]},
}
MAIN = {"time": ("c_index", 0.7), "number": ("r2", 0.4), "classes": ("auc", 0.75)}


def synthetic(n=120):
    random = np.random.default_rng(0)
    markers, age = random.normal(size=(n, 8)), random.integers(60, 85, n)
    risk = 1.2 * markers[:, 0] - markers[:, 1] + 0.03 * (age - 70)
    due, seen = np.ceil(20 * random.exponential(np.exp(-risk))), random.integers(6, 48, n)
    leaning = np.column_stack([2 * markers[:, 0], 2 * markers[:, 1], np.zeros((n, 2))]) + random.normal(size=(n, 4))
    facts = {
        "id": [f"s{row:03}" for row in range(n)],
        "site": np.tile(["north", "south"], n // 2),
        "age": age,
        "months": np.minimum(due, seen),
        "status": np.where(due <= seen, "converted", "stable"),
        "mmse": np.round(20 - 2 * risk + random.normal(size=n)),
        "diagnosis": np.array(["Alzheimer", "Frontotemporal", "healthy", "normal"])[leaning.argmax(axis=1)],
        "faulty": ["-3", "", "<2", *["7"] * (n - 3)],
        "rare": ["x", *np.tile(["y", "z"], n // 2)[1:]],
        "constant": "5",
    }
    return pd.DataFrame(facts | {f"m{column}": 100 * 2 ** (markers[:, column] / 2) for column in range(8)})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("outcomes")


@pytest.fixture(scope="module")
def store(folder):
    synthetic().to_csv(folder / "synthetic.csv", index=False)
    warehouse = Warehouse(folder / "outcomes.duckdb")
    warehouse.load_table(folder / "synthetic.csv", name="synthetic", markers=["m?"])
    for kind, definition in DEFINITIONS.items():
        for site in ("north", "south"):
            warehouse.define(f"{kind}_{site}", dataset="synthetic", where=[f"site={site}"], **definition)
    for kind in DEFINITIONS:
        warehouse.select(f"{kind}_north", name=kind, max_size=2, repeats=1)
        warehouse.validate(kind, on=f"{kind}_south", protocols=["transfer"])
    for kind in DEFINITIONS:
        warehouse.export(kind, output=folder / f"{kind}.json")
    return warehouse


def transferred(store, panel):
    return store.predictions(panel).query("protocol == 'transfer'").set_index("sample_id")


@pytest.mark.parametrize("kind", DEFINITIONS)
def test_the_planted_markers_are_found_and_add_to_age(store, kind):
    panel, (metric, least) = store.panel(kind), MAIN[kind]
    assert set(panel.features) == {"m0", "m1"}
    own = [each for each in panel.estimates if each.classifier == "auto" and each.is_corrected]
    assert [each.protocol for each in own] == ["nested", "transfer"]
    assert all(each.metrics[metric].value > least for each in own)
    gains = store.sql(f"select metric, gain from added_value where panel = '{kind}'")
    assert gains["metric"].tolist() == [metric] * 2
    assert (gains["gain"] > 0.1).all()


@pytest.mark.parametrize("kind", DEFINITIONS)
def test_a_model_file_predicts_as_the_transfer_did(store, folder, kind):
    path = folder / f"{kind}.json"
    expected = transferred(store, kind)
    found = store.predict(path, folder / "synthetic.csv").frame.set_index("sample_id").loc[expected.index]
    assert found["score"].to_numpy() == pytest.approx(expected["score"].to_numpy())
    assert "predicted_case" not in found
    if kind != "number":
        assert found["predicted_group"].tolist() == expected["predicted_group"].tolist()
        assert found["probability"].to_numpy() == pytest.approx(expected["probability"].to_numpy())
    assert json.loads(path.read_text())["origin"]["n_samples"] == 60
    with pytest.raises(WarehouseError, match="takes cases and controls"):
        store.calibrate(path, folder / "synthetic.csv", controls=["site=south"], output=folder / "lab.json")


def test_sql_scores_as_the_transfers_did(store):
    both = store.sql(
        """select panel, max(abs(own.score - predictions.score)) as gap, count(own.predicted_case) as n_calls,
        bool_and(own.predicted_group is not distinct from predictions.predicted_group) as is_same_group
        from model_scores as own join predictions using (panel, cohort, sample_id)
        where protocol = 'transfer' group by panel"""
    )
    assert len(both) == 3
    assert (both["gap"] < 1e-9).all()
    assert both["is_same_group"].all()
    assert not both["n_calls"].any()


def test_the_metrics_of_classes_are_those_of_scikit_learn(store):
    rows = transferred(store, "classes")
    metrics = store.metrics("classes").query("protocol == 'transfer' and classifier == 'auto'").set_index("metric")
    auc = roc_auc_score(rows["class_name"], np.stack(rows["class_probabilities"]), multi_class="ovr")
    assert metrics["value"]["auc"] == pytest.approx(auc)
    balanced = balanced_accuracy_score(rows["class_name"], rows["predicted_group"])
    assert metrics["value"]["balanced_accuracy"] == pytest.approx(balanced)


@pytest.mark.parametrize("kind", ["time", "number"])
def test_single_markers_are_tested_and_summarised(store, kind):
    store.differential(f"{kind}_north")
    store.meta(kind, [f"{kind}_north", f"{kind}_south"])
    sign = 1 if kind == "time" else -1
    top = store.sql(f"select marker, effect_size from meta_statistics where meta = '{kind}' order by p_value limit 2")
    assert dict(zip(top["marker"], np.sign(top["effect_size"]), strict=True)) == {"m0": sign, "m1": -sign}
    query = f"select t from differential_statistics where cohort = '{kind}_north' and feature_id = 'm0'"
    assert sign * store.sql(query)["t"][0] > 3


@pytest.mark.parametrize("kind", ["number", "classes"])
def test_samples_are_reviewed_whatever_the_outcome(store, folder, kind):
    store.qc(f"{kind}_north", output=folder / "qc.html")
    assert len(store.sql(f"from sample_quality where cohort = '{kind}_north'")) == 60


def test_pooled_cohorts_lead_with_the_next_one(store):
    panel = store.select("number_north", name="pooled", pooled_with=["number_south"], method="lasso", nested=False)
    assert panel.estimates[0].protocol == "next_cohort"
    assert panel.estimates[0].metrics["r2"].value > 0.4


@pytest.fixture(scope="module")
def page(store, folder):
    return read(store.report(output=folder / "report.html"))


def numbers_of(cell):
    return [float(word) for word in cell.replace("\N{MINUS SIGN}", "-").split() if word != "to"]


def test_the_report_has_each_outcomes_figures(page):
    for title in ("Kaplan-Meier curves", "Predicted against observed", "ROC curves by class", "C index", "R squared"):
        assert title in words(page)
    assert {"AD", "FTD", "control"} <= set(drawn_texts(exhibit(page, "markers in classes_north")))
    assert "mmse" in drawn_texts(exhibit(page, "markers in number_north"))
    assert "alz*" not in words(page.select("section")[-2])


def test_the_report_calibrates_numbers_and_classes(store, page):
    rows = transferred(store, "number")
    [line] = [line for line in table(page, "Calibration of a number") if "number_south" in line]
    expected = [np.polyfit(rows["score"], rows["outcome_value"], 1)[0], (rows["outcome_value"] - rows["score"]).mean()]
    assert [numbers_of(cell)[0] for cell in line[2:4]] == pytest.approx(expected, abs=0.0051)
    rows, lines = transferred(store, "classes"), table(page, "Calibration of several classes")
    [*_, line] = [line for line in lines if "FTD" in line]
    expected = brier_score_loss(rows["class_name"] == "FTD", np.stack(rows["class_probabilities"])[:, 1])
    assert numbers_of(line[3])[0] == pytest.approx(expected, abs=0.00051)
    assert len(table(page, "Calibration of time to an event")) == 3


@pytest.mark.parametrize("kind", DEFINITIONS)
def test_the_report_divides_each_outcome_by_age(store, page, kind):
    rows = transferred(store, kind)
    age = synthetic().set_index("id").age[rows.index]
    old = rows[age > age.median()]
    if kind == "time":
        time, score, is_event = (old[name].to_numpy() for name in ("time", "score", "is_case"))
        pairs = is_event[:, None] & ((time > time[:, None]) | ((time == time[:, None]) & ~is_event))
        expected = (score[:, None] > score)[pairs].mean()
    elif kind == "number":
        errors = [((old["outcome_value"] - old[name]) ** 2).sum() for name in ("score", "training_mean")]
        expected = 1 - errors[0] / errors[1]
    else:
        expected = roc_auc_score(old["class_name"], np.stack(old["class_probabilities"]), multi_class="ovr")
    line = table(page, f"Subgroups: {kind} on {kind}_south")[-1]
    assert line[0] == f"over {age.median():g}"
    assert numbers_of(line[2])[0] == pytest.approx(expected, abs=0.0051)


def test_the_report_gives_the_markers_effects_in_the_validation_cohort(page):
    south = synthetic().query("site == 'south'")
    marker = np.log2(south.m1)

    def line(outcome):
        lines = table(page, f"levels and direction: {outcome}")
        return lines[[each[0] for each in lines].index("m1") + 1]

    fit = PHReg(
        south.months, (marker / marker.std()).to_frame(), status=south.status == "converted", ties="efron"
    ).fit()
    assert numbers_of(line("time")[3]) == pytest.approx(np.exp([*fit.params, *fit.conf_int()[0]]), abs=0.0051)
    found = pearsonr(marker, south.mmse)
    assert numbers_of(line("a number")[2]) == pytest.approx([found.statistic, *found.confidence_interval()], abs=0.0051)
    assert [line("time")[4], line("a number")[3], line("several")[4]] == ["lower", "higher", "FTD"]


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        (DEFINITIONS["time"] | {"time": "faulty"}, r"s000 \(-3\), s001 \(missing\), s002 \(<2\).*--overrides"),
        (DEFINITIONS["time"] | {"where": ["status=stable"]}, "0 events.*at least 3 events"),
        (DEFINITIONS["time"] | {"horizon": 900}, "--horizon must be"),
        (DEFINITIONS["time"] | {"control": ()}, r"s\d+ \(stable\).*--control"),
        (DEFINITIONS["time"] | {"time": "age", "age": "age"}, "'age' is the outcome"),
        ({"outcome": "faulty"}, r"is text for s002 \(<2\)"),
        ({"outcome": "constant"}, "A constant cannot be predicted"),
        ({"outcome": "mmse", "label": "status"}, "without --label"),
        ({"label": "rare", "classes": ["x=x", "y=y", "z=z"]}, "x has s000"),
        ({"label": "diagnosis", "classes": ["a=*l*", "b=healthy", "c=normal"]}, "in several classes"),
        ({"label": "diagnosis", "classes": ["a=alz*", "b=healthy"]}, "For two classes"),
    ],
)
def test_a_bad_definition_names_the_samples_and_the_remedy(store, definition, message):
    with pytest.raises(WarehouseError, match=message):
        store.define("bad", dataset="synthetic", **definition)


@pytest.mark.parametrize(
    ("command", "subject", "options", "message"),
    [
        ("select", "time_north", {"name": "p", "method": "svmfs"}, "is for two classes"),
        ("select", "number_north", {"name": "p", "threshold": "risk=0.2", "nested": False}, "is for two classes"),
        ("validate", "number", {"on": "time_south"}, "Define both alike"),
        ("validate", "time", {"protocols": ["loocv"]}, "Use kfold"),
        ("validate", "classes", {"classifier": "SVM"}, "is for two classes"),
        ("differential", "classes_north", {}, "no single effect"),
        ("baseline", "time", {}, "needs cases and controls"),
    ],
)
def test_what_is_for_two_classes_says_so(store, command, subject, options, message):
    with pytest.raises(AnalysisError, match=message):
        getattr(store, command)(subject, **options)


def test_an_age_that_is_the_time_is_not_corrected_for(store, tmp_path):
    copy = Warehouse(shutil.copy(store.path, tmp_path))
    assert (
        copy.define("onset", dataset="synthetic", **DEFINITIONS["time"] | {"time": "age", "horizon": 70}).covariates
        == ()
    )


def test_a_comma_that_may_part_thousands_is_not_taken_for_a_decimal_sign():
    rows = [
        {"sample_id": f"s{n}", "is_labelled": True, "label": text} for n, text in enumerate(["1,311", "524", "2,5"])
    ]
    check_commas(rows, "label", "days")
    with pytest.raises(WarehouseError, match=r"part thousands: s0 \(1,311\)"):
        check_commas(rows[:2], "label", "days")


def test_an_impossible_age_is_missing_for_every_outcome(tmp_path):
    warehouse, frame = Warehouse(tmp_path / "ages.duckdb", quiet=True), synthetic()
    frame.loc[[4, 9], "age"] = [0, 150]
    warehouse.load_table(frame, name="table", markers=["m?"])
    for kind, definition in DEFINITIONS.items():
        warehouse.define(kind, dataset="table", **definition)
    excluded = warehouse.sql("from samples where exclusion_reason like '%cannot be right among adults'")
    assert excluded.groupby("cohort").sample_id.agg(sorted).to_dict() == {
        kind: ["s004", "s009"] for kind in DEFINITIONS
    }
