"""A transfer, a model file, the warehouse and SQL give the same scores."""

import numpy as np
import pandas as pd
import pytest

from tests.warehouse.models.synthetic import (
    MARKERS,
    array_frame,
    count_frame,
    log_frame,
    other_platform,
    small_frame,
    untidy_frame,
)
from tests.warehouse.synthetic import rows

pytestmark = pytest.mark.xdist_group("models")

NEW = {"linear": untidy_frame, "paper": untidy_frame, "logs": log_frame, "counts": count_frame}
ANSWERS = ["score", "predicted_case"]


def assert_same(found, expected, columns=ANSWERS):
    found, expected = (frame.set_index("sample_id")[columns].astype(float) for frame in (found, expected))
    assert len(expected) >= 40
    np.testing.assert_allclose(found.loc[expected.index], expected, rtol=0, atol=1e-9)


def transferred(warehouse, panel, cohort, classifier=None):
    warehouse.validate(panel, on=cohort, classifier=classifier, protocols="transfer", align="none")
    return warehouse.sql("from predictions where cohort = ? qualify repeat = min(repeat) over ()", [cohort])


@pytest.mark.parametrize(
    ("panel", "classifier"),
    [
        *(("linear", name) for name in ("SVM", "auto", "Logistic", "SimpleLogistic", "SMO", "PAM")),
        ("paper", "SVM"),
        ("logs", "auto"),
        ("counts", "SVM"),
    ],
)
def test_every_route_gives_the_scores_of_a_transfer(trained, nowhere, tmp_path, panel, classifier):
    file = tmp_path / "new.csv"
    NEW[panel](2).drop(columns="diagnosis").to_csv(file, index=False)
    expected = transferred(trained, panel, f"{panel}_new", classifier)
    exported = trained.export(panel, output=tmp_path / "model.json", classifier=classifier)
    from_file = nowhere.predict(exported.path, file).frame
    trained.predict(panel, file, classifier=classifier)
    in_sql = "from model_scores where (panel, classifier, cohort) = (?, ?, ?)"
    assert_same(from_file, expected, ANSWERS if classifier == "SMO" else [*ANSWERS, "probability"])
    for found in (trained.sql("from model_predictions"), trained.sql(in_sql, [panel, classifier, f"{panel}_new"])):
        assert_same(found, from_file, [*ANSWERS, "probability"])
    assert not nowhere.path.exists()


def test_another_platform_is_matched_by_gene_on_every_route(trained, nowhere, model_file):
    values, features = other_platform(3)
    predicted = nowhere.predict(model_file, values, features=features)
    assert "APOE is read from the mean of p1, p2." in predicted.messages
    assert_same(predicted.frame, transferred(trained, "linear", "probes", "SVM"))
    scores = "from model_scores where (cohort, classifier) = ('probes', 'SVM')"
    assert_same(trained.sql(scores), predicted.frame)
    assert rows(trained, f"select distinct missing_covariates {scores}") == [(["bmi", "sex", "site"],)]


def in_sql(warehouse, panel, frame):
    with warehouse.reading() as connection:
        cells = frame.drop(columns=["diagnosis", "site"], errors="ignore").melt("sample_id", var_name="name")
        connection.register("mine", cells.astype(str))
        return connection.execute("from score_samples(?, 'mine')", [panel]).df()


@pytest.mark.parametrize(
    ("panel", "cohort", "frame"),
    [("arrays", "counts_new", count_frame(2)), ("counts", "arrays", None), ("high", "low", small_frame(2, 40))],
)
def test_a_cohort_with_another_scale_rule_scores_alike_on_every_route(trained, panel, cohort, frame):
    frame = array_frame(1) if frame is None else frame
    assert rows(trained, "select count(distinct scale) from cohort_scales where cohort in ?", [panel, cohort]) == [(2,)]
    trained.validate(panel, on=cohort, protocols="transfer", align="none", keep_shared=True)
    predicted = trained.predict(panel, frame).frame
    assert_same(predicted, trained.sql("from predictions"), ["score"])
    assert_same(trained.sql("from model_scores where (panel, cohort) = (?, ?)", [panel, cohort]), predicted, ["score"])
    assert_same(in_sql(trained, panel, frame), predicted, ["score"])


def test_markers_alone_are_scored_as_an_average_sample(trained):
    frame = array_frame(2)[["sample_id", "age", "sex", *MARKERS]]
    predicted = trained.predict("arrays", frame)
    assert "as if loaded like the average training sample" in str(predicted)
    assert predicted.frame.score.notna().all()
    assert_same(in_sql(trained, "arrays", frame), predicted.frame, ["score"])


def test_expression_holds_the_normalised_values(trained):
    logs = np.log2(array_frame(1).set_index("sample_id").query("diagnosis != 'PD'").loc[:, "APOE":])
    expected = logs.sub((logs - logs.mean()).median(axis=1), axis=0)
    found = trained.sql("from expression where cohort = 'arrays'").set_index(["sample_id", "feature_id"]).value
    np.testing.assert_allclose(found.unstack().loc[logs.index, logs.columns], expected)


def test_a_pooled_model_takes_a_new_file_as_an_average_batch(trained, tmp_path):
    options = {"name": "pooled", "force": MARKERS, "max_size": 3, "nested": False}
    trained.select("linear", pooled_with="linear_new", **options)
    values, features = other_platform(3)
    predicted = trained.predict("pooled", values, features=features).frame
    assert_same(predicted, transferred(trained, "pooled", "probes"))
    assert_same(trained.sql("from model_scores where cohort = 'probes' and panel = 'pooled'"), predicted)


@pytest.mark.parametrize("panel", ["paper", "counts"])
def test_sql_scores_any_table_of_names_and_values(trained, panel):
    frame = NEW[panel](2).drop(columns=["diagnosis", "site", "bmi"], errors="ignore")
    frame = frame.assign(age=np.arange(len(frame)) / 2 + 60, sex=frame.sex.map({"F": "female", "M": "male"}))
    expected = trained.predict(panel, frame).frame
    with trained.reading() as connection:
        connection.register("mine", frame.melt("sample_id", var_name="name").dropna().astype(str))
        assert_same(connection.execute("from score_samples(?, 'mine')", [panel]).df(), expected)


def test_sql_gives_no_score_on_another_scale(trained):
    query = """with mine as (select sample_id, feature_id as name, value from measurements where dataset = 'logs')
        select count(*), count(score), min(implausible_markers) from score_samples('linear', 'mine')"""
    assert rows(trained, query)[0][:2] == (54, 0)


def test_predictions_are_appended_and_go_stale_with_their_cohort(trained, tmp_path):
    file, frame = tmp_path / "new.csv", untidy_frame(2)
    for part in (frame[:2], frame[1:4]):
        part.to_csv(file, index=False)
        predicted = trained.predict("linear", file, output=tmp_path / "calls.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "calls.parquet"), predicted.frame)
    assert rows(trained, "select count(*) from ph_history.model_predictions") == [(5,)]
    trained.define("linear", label="diagnosis", case="AD", control="PD")
    assert rows(trained, "select count(*), bool_and(is_stale) from model_predictions") == [(4, True)]


def test_no_route_calls_samples_whose_levels_have_shifted(trained, tmp_path):
    frame = untidy_frame(2)
    frame["CLU"] *= 2.5
    predicted = trained.predict("linear", frame.drop(columns="diagnosis"), output=tmp_path / "out.csv")
    assert "panelhouse calibrate" in str(predicted)
    assert "only among samples without gaps" in str(predicted)
    trained.load_table(frame, name="moved")
    trained.define("moved", label="diagnosis", case=["AD", "PD"], control="healthy", adjust=False)
    frame.to_csv(tmp_path / "moved.csv", index=False)
    cells = "from read_csv(?, all_varchar = true) unpivot (value for name in (columns(* exclude sample_id)))"
    in_sql = f"with cells as ({cells}) from score_samples('linear', 'cells')"
    routes = [
        trained.sql(in_sql, [str(tmp_path / "moved.csv")]),
        trained.sql("from model_scores where cohort = 'moved'"),
    ]
    assert all(found.is_uncalibrated.all() for found in routes)
    for found in (*routes, pd.read_csv(tmp_path / "out.csv"), trained.sql("from model_predictions")):
        assert found.score.notna().sum() >= 50
        assert found.predicted_case.isna().all()
        assert found.probability.isna().all()
