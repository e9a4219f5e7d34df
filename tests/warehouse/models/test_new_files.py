"""What `predict` reads, names and refuses."""

import numpy as np
import pandas as pd
import pytest

from panelhouse.analysis.locked.plausibility import fits_as_logarithms
from panelhouse.analysis.models.shift import learn_distribution
from panelhouse.marts.builds import update_marts
from tests.synthetic_geo import SyntheticSeries, series_matrix, write
from tests.warehouse.models.synthetic import MARKERS, count_frame, log_frame, untidy_frame
from tests.warehouse.synthetic import LABELS

pytestmark = pytest.mark.xdist_group("models")

ONE = "sample_id,age,sex,site,bmi,APOE,CLU,TNF\nx,71.5,female,north,25,900.5,850,520\n"


@pytest.fixture
def predict(nowhere, model_file, tmp_path):
    def run(content, **options):
        if isinstance(content, str):
            (tmp_path / "new.csv").write_text(content, encoding="utf-8")
            content = tmp_path / "new.csv"
        return nowhere.predict(model_file, content, **options)

    return run


def test_one_sample_scores_alike_however_it_is_written(predict, tmp_path):
    expected = predict(ONE)
    assert expected.table["predicted_case"].to_pylist() == [True]
    assert "not diagnosis" in str(expected)
    (tmp_path / "sheet.csv").write_text("id,Alter,Gender,Site,BMI\nx,71 y 6 m,F,North,25\n")
    lines = ["age: 71.5", "Sex: F", "site: north", "bmi: 25"]
    series = SyntheticSeries(["GSM1"], MARKERS, np.array([[900.5], [850], [520]]), [lines])
    for found in (
        predict("Age (months);Gender;Site;BMI;tnf;clu;ApoE\n858;W;NORTH;25;520;850;900,5\n"),
        predict("gene,x\nAPOE,900.5\nCLU,850\nTNFA,520\n", samples=tmp_path / "sheet.csv", age="alter"),
        predict(write(tmp_path / "series.txt.gz", series_matrix(series))),
    ):
        assert found.frame.score[0] == pytest.approx(expected.frame.score[0], abs=1e-12)
        assert found.table["note"].to_pylist() == [None]


def test_what_is_missing_is_named(predict):
    with pytest.raises(ValueError, match=r"lacks 2 of the model's 3 markers: 'CLU', 'TNF'"):
        predict("sample_id,APOE,IL6\nx,900,500\n")
    with pytest.raises(ValueError, match="no value for 'CLU'"):
        predict(ONE.replace("850", ""))
    found = predict("id,age,site,APOE,CLU,TNF\nx,old,east,900,,520\ny,70,north,,,\nz,70,north,500,500,500\n")
    assert found.table["note"].to_pylist()[:2] == [
        "imputed: CLU; no age; no bmi; no sex; site 'east' was not in training",
        "not scored: no marker has a value",
    ]
    assert found.table["predicted_case"].to_pylist()[1:] == [None, False]
    assert {"x: age 'old' is not understood.", "sex is absent, so every sample takes its training mean."} <= set(
        found.messages
    )


@pytest.mark.parametrize("n_samples", [1, 54])
@pytest.mark.parametrize(
    ("markers", "change", "message"),
    [
        (MARKERS, np.log2, "look like logarithms.*--scale none"),
        (MARKERS, lambda values: np.log10(values + 1), "logarithms|not on the model's scale"),
        (MARKERS, lambda values: values * 1000, "not on the model's scale in APOE, CLU, TNF"),
        (MARKERS, lambda values: values / 30, "logarithms|not on the model's scale"),
        (["CLU"], lambda values: values / 1000, "not on the model's scale in CLU: "),
        (["bmi"], lambda values: values * 100, "bmi as .* same unit"),
    ],
)
def test_another_scale_is_refused(predict, n_samples, markers, change, message):
    frame = untidy_frame(2)[:n_samples].copy()
    frame[markers] = change(frame[markers].clip(lower=1))
    with pytest.raises(ValueError, match=message):
        predict(frame)


def test_a_file_of_logarithms_is_taken_once_it_is_declared(predict):
    linear = untidy_frame(2)[8:20]
    logs = linear.assign(**np.log2(linear[MARKERS]))
    np.testing.assert_allclose(predict(logs, scale="none").frame.score, predict(linear).frame.score, atol=1e-9)


def test_a_shift_between_laboratories_is_scored_and_called_uncalibrated(predict):
    frame = untidy_frame(2)
    assert "uncalibrated" not in str(predict(frame))
    shifted = predict(frame.assign(**frame[MARKERS] * 3))
    assert shifted.frame.score.notna().all()
    assert "uncalibrated" in str(shifted)


def test_one_sample_in_other_units_gets_no_score(predict):
    frame = untidy_frame(2)
    frame.loc[0, MARKERS] *= 1000
    assert predict(frame).frame.score.isna().tolist() == [True] + [False] * 53


def test_logarithms_and_counts_are_asked_for_as_in_training(trained):
    logs, counts = log_frame(2), count_frame(2)
    with pytest.raises(ValueError, match="trained on logarithms"):
        trained.predict("logs", logs.assign(**2 ** logs[MARKERS]))
    with pytest.raises(ValueError, match="counts of all genes"):
        trained.predict("counts", counts[["sample_id", *MARKERS]])
    with pytest.raises(ValueError, match="not read counts"):
        trained.predict("counts", np.log2(counts.loc[:, "APOE":] + 1), scale="counts")
    assert trained.sql("from runs where kind = 'predict'").empty


def test_a_whole_assay_of_logarithms_is_recognised_even_for_a_dim_marker(trained):
    frame = count_frame(1)
    frame.loc[:, "APOE":] += 1
    trained.load_table(frame, name="array")
    trained.define("array", **LABELS, scale="log2")
    trained.panel_add("dim", ["transcript60"], cohort="array")
    one = frame.loc[:0, "APOE":]
    from_logs = trained.predict("dim", np.log2(one))
    assert from_logs.frame.score[0] == pytest.approx(trained.predict("dim", one).frame.score[0])
    assert "read with --scale none" in str(from_logs)
    with pytest.raises(ValueError, match="look like logarithms"):
        trained.predict("dim", np.log2(one), scale="log2")


def test_the_output_is_text_and_never_an_input(predict, tmp_path):
    predicted = predict(ONE.replace("\nx,", "\n=1+1,"), output=tmp_path / "calls.csv")
    assert f"Wrote {tmp_path / 'calls.csv'}." in str(predicted)
    assert (tmp_path / "calls.csv").read_text().splitlines()[1].startswith("'=1+1,")
    with pytest.raises(ValueError, match="would be overwritten"):
        predict(ONE, output=tmp_path / "new.csv")


def test_a_classifier_that_cannot_be_locked_leaves_no_file(trained, tmp_path):
    with pytest.raises(ValueError, match=r"J48 cannot be locked.*SVM, auto, .*PAM, SMO"):
        trained.export("linear", output=tmp_path / "tree.json", classifier="j48")
    assert not (tmp_path / "tree.json").exists()


def test_logarithms_of_dim_markers_get_a_warning():
    generator, is_case = np.random.default_rng(0), np.arange(60) < 30
    values = generator.lognormal(1.4 + 0.8 * is_case[:, None], 0.4, (60, 2))
    training, new = learn_distribution(values, is_case), generator.lognormal(1.4, 0.4, (10, 2))
    assert fits_as_logarithms(training, np.log2(new), new)
    assert not fits_as_logarithms(training, new, 2**new)


def test_logarithms_of_dim_markers_get_no_calls(built, tmp_path):
    generator, is_case = np.random.default_rng(0), np.arange(60) < 30
    frame = pd.DataFrame(generator.lognormal(1.4 + 0.8 * is_case[:, None], 0.4, (60, 2)), columns=["APOE", "CLU"])
    frame.insert(0, "diagnosis", np.where(is_case, "AD", "healthy"))
    built.load_table(frame.rename("s{}".format).reset_index(names="sample_id"), name="dim")
    built.define("dim", **LABELS, scale="none")
    built.panel_add("p", ["APOE", "CLU"], cohort="dim")
    logs = np.log2(frame[["APOE", "CLU"]][-10:]).rename("n{}".format).reset_index(names="sample_id")
    found = built.predict("p", logs)
    assert any("would fit if the file held their logarithms" in message for message in found.messages)
    update_marts(built)
    with built.reading() as connection:
        connection.register("mine", logs.melt("sample_id", var_name="name").astype(str))
        in_sql = connection.execute("from score_samples('p', 'mine')").df()
    for answers in (found.frame, in_sql):
        assert answers.score.notna().all()
        assert answers.predicted_case.isna().all()


def test_a_column_that_was_read_as_a_feature_serves_as_a_key(nowhere, model_file):
    frame = untidy_frame(2)
    is_high = frame.EGF.median() < frame.EGF
    kept = nowhere.predict(model_file, frame, where=f"egf>{frame.EGF.median()}").frame
    assert kept.sample_id.tolist() == frame.sample_id[is_high].tolist()
    aged = frame.assign(age=frame.age.str.removesuffix(" years").str.removeprefix(">").astype(float))
    by_feature = nowhere.predict(model_file, aged.drop(columns="age").assign(EGF=aged.age), age="EGF")
    assert by_feature.frame.score.tolist() == pytest.approx(nowhere.predict(model_file, aged).frame.score.tolist())


def test_a_name_that_starts_with_a_tilde_need_not_be_a_home_folder(nowhere, model_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    untidy_frame(2).to_csv(tmp_path / "~new.csv", index=False)
    nowhere.predict(model_file, "~new.csv", output="~calls.csv")
    assert (tmp_path / "~calls.csv").exists()
