import json

import numpy as np
import pytest

from tests.warehouse.models.synthetic import untidy_frame
from tests.warehouse.synthetic import GENES, LABELS, PLANTED, cohort_frame, rows

REFERENCES = [f"s{number:03}" for number in range(24, 32)]


def other_lab():
    """Its APOE reads three times as high, and its CLU is in another unit."""
    frame = cohort_frame(5, others=0)
    frame["APOE"] *= 3
    frame["CLU"] *= 1000
    return frame.assign(known=np.where(frame.sample_id.isin(REFERENCES), "HC", ""))


def test_a_calibrated_model_calls_the_new_lab_as_validate_does(built, nowhere, tmp_path):
    built.panel_add("p", PLANTED, cohort="first")
    frozen, own, lab = tmp_path / "p.json", tmp_path / "lab.json", other_lab()
    built.export("p", output=frozen)
    lab.to_csv(tmp_path / "lab.csv", index=False)
    nowhere.calibrate(frozen, tmp_path / "lab.csv", controls="known=h*", output=own)
    record = json.loads(own.read_text())["calibration"]
    assert (record["source"], record["model"], record["n_controls"], record["n_cases"]) == ("lab.csv", "p.json", 8, 0)
    assert not nowhere.path.exists()

    calls = nowhere.predict(own, tmp_path / "lab.csv").frame.set_index("sample_id").drop(REFERENCES)
    assert np.mean(calls.predicted_case == (lab.set_index("sample_id").diagnosis == "AD")[calls.index]) > 0.8
    built.load_table(lab, name="lab")
    built.define("lab", **LABELS)
    built.validate("p", on="lab", protocols="transfer", reference_samples=["S02[4-9]", "s030", "s031"])
    aligned = dict(rows(built, "select sample_id, score from predictions where protocol = 'transfer_aligned'"))
    assert calls.score.to_dict() == pytest.approx(aligned, abs=1e-9)
    with pytest.raises(ValueError, match=r"already calibrated.*Start from p\.json"):
        nowhere.calibrate(own, lab, controls="known=HC", output=tmp_path / "twice.json")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"controls": "status=HC"}, "Unknown attribute 'status'"),
        ({"controls": "diagnosis=well"}, "matches no sample.*'healthy'"),
        ({"controls": "healthy"}, "--controls"),
        ({"controls": "sample_id=s024"}, "at least 2"),
        ({"controls": "diagnosis=*", "cases": "diagnosis=AD"}, "both control and case"),
    ],
)
def test_bad_references_are_named(nowhere, model_file, tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        nowhere.calibrate(
            model_file, cohort_frame(5)[["sample_id", "diagnosis", *GENES]], output=tmp_path / "x", **options
        )
    assert not (tmp_path / "x").exists()


def test_a_marker_that_controls_lack_may_be_blank_in_a_file_of_controls(built, nowhere, tmp_path):
    def on_and_off(seed):
        frame = cohort_frame(seed, others=0)
        return frame.assign(APOE=frame.APOE.where(frame.diagnosis == "AD"))

    for name, frame in (("mixed", on_and_off(7)), ("controls", on_and_off(8)[24:])):
        built.load_table(frame, name=name)
    built.define("mixed", **LABELS)
    built.define("controls", label="diagnosis", control="healthy")
    built.panel_add("p", PLANTED, cohort="mixed")
    model = built.export("p", output=tmp_path / "p.json").path
    together = nowhere.predict(model, on_and_off(8)).frame.score[24:].tolist()
    assert nowhere.predict(model, on_and_off(8)[24:]).frame.score.tolist() == pytest.approx(together)
    built.validate("p", on="controls")
    assert built.predictions("p").query("classifier == 'auto'").score.tolist() == pytest.approx(together)
    own = nowhere.calibrate(model, on_and_off(8)[24:], controls="diagnosis=healthy", output=tmp_path / "lab.json").path
    assert not nowhere.predict(own, on_and_off(8)[24:]).frame.predicted_case.any()


def test_a_filter_gives_what_a_file_of_those_samples_would(nowhere, model_file, tmp_path):
    frame = untidy_frame(2).assign(ward=lambda frame: np.arange(len(frame)) % 3)
    where, part = ["ward<2", "sample_id!=*1"], frame[(frame.ward < 2) & ~frame.sample_id.str.endswith("1")]
    assert nowhere.predict(model_file, frame, where=where).table == nowhere.predict(model_file, part).table
    asked = {"controls": "diagnosis=healthy", "output": tmp_path / "lab.json"}
    filtered = nowhere.calibrate(model_file, frame, where=where, **asked).model
    assert filtered.markers == nowhere.calibrate(model_file, part, **asked).model.markers
    for wrong, message in {"ward>5": "No sample", "diagnosis=x": "matches no sample", "wart=1": "--samples"}.items():
        with pytest.raises(ValueError, match=message):
            nowhere.predict(model_file, frame, where=wrong)
