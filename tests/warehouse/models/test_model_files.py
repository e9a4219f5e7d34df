"""The files in `format1/` and `format2/` were written once, from synthetic data, and never change.

`synthetic_scores.csv` has the scores that `validate --on` gave the samples of `synthetic_samples.csv`.
"""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.warehouse.models import freeze

pytestmark = pytest.mark.xdist_group("models")

FROZEN = Path(__file__).with_name("format1")


@pytest.mark.parametrize("classifier", ["SVM", "auto", "Logistic"])
def test_a_file_of_format_1_predicts_what_it_did(nowhere, classifier):
    found = nowhere.predict(FROZEN / f"synthetic_{classifier}.json", FROZEN / "synthetic_samples.csv").frame
    np.testing.assert_allclose(found.score, pd.read_csv(FROZEN / "synthetic_scores.csv")[classifier], atol=1e-9, rtol=0)


@pytest.mark.parametrize(("model", "table"), freeze.TABLES.items())
def test_a_file_of_format_2_predicts_what_it_did(nowhere, model, table):
    found = nowhere.predict(freeze.model_path(model), freeze.table_path(table)).frame
    expected = pd.read_csv(freeze.answers_path(model))
    found = pd.read_csv(io.StringIO(found.to_csv(index=False)))
    pd.testing.assert_frame_equal(found[expected.columns], expected, atol=1e-9, rtol=0)


def changed(change):
    document = json.loads((FROZEN / "synthetic_SVM.json").read_text())
    change(document)
    return json.dumps(document).encode()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (changed(lambda model: model.update(version=99, markers="of another kind")), "format 99.*Upgrade panelhouse"),
        (changed(lambda model: model.pop("scale")), "damaged at scale"),
        (changed(lambda model: model["markers"][1].update(fill=float("nan"))), "damaged at markers.1.fill"),
        (changed(lambda model: model["markers"][0]["slopes"].pop()), "one slope per term"),
        (changed(lambda model: model["markers"].pop()), "support vectors must match"),
        (changed(lambda model: model["covariates"].pop()), "belong to a covariate"),
        (changed(lambda model: model["classifier"].update(kind="linear")), "weights must match"),
        (changed(lambda model: None)[:-20], "not whole JSON"),
        (pickle.dumps({"format": "panelhouse-model"}), "not whole JSON"),
        (b"[" * 100_000, "not whole JSON"),
        (b"[1]", "not a panelhouse model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_newer_or_damaged_file_is_refused_untouched(nowhere, tmp_path, content, message):
    file = tmp_path / "model.json"
    file.write_bytes(content)
    with pytest.raises(ValueError, match=message):
        nowhere.predict(file, FROZEN / "synthetic_samples.csv", output=tmp_path / "calls.csv")
    assert file.read_bytes() == content
    assert list(tmp_path.iterdir()) == [file]


def test_a_model_names_the_diagnoses_and_not_the_patterns(trained, tmp_path):
    origin = trained.export("counts", output=tmp_path / "counts.json").model.origin
    assert (origin.case_labels, origin.control_labels) == (("AD",), ("healthy",))


def test_a_file_of_format_1_keeps_its_calls_under_a_shift(nowhere):
    samples = pd.read_csv(FROZEN / "synthetic_samples.csv")
    samples[[marker["feature_id"] for marker in json.loads(changed(lambda model: None))["markers"]]] *= 2.5
    found = nowhere.predict(FROZEN / "synthetic_auto.json", samples)
    assert "cannot be trusted" in " ".join(found.messages)
    scored = found.frame.dropna(subset="score")
    assert scored.predicted_case.tolist() == (scored.score > 0).tolist()
