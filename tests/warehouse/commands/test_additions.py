"""A step and a method from outside the package, each one class and one registration."""

import json
import re
from base64 import b64decode
from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from panelhouse.analysis.methods import METHODS, Method, PathStep, Search
from panelhouse.analysis.parameters import PerFeature
from panelhouse.analysis.steps import STEPS, Step
from tests.warehouse.synthetic import OF_PANELS, PLANTED, cohort_frame, rows


@dataclass(frozen=True)
class Cap(Step):
    name = "cap"

    caps: PerFeature

    @classmethod
    def fit(cls, train, recipe):
        return cls(np.nanquantile(train.values, 0.8, axis=0))

    def apply(self, samples):
        return np.minimum(samples.values, self.caps)

    @classmethod
    def sentence(cls, train, recipe):
        return "Values were capped at the training samples' 80th percentile."


@dataclass(frozen=True)
class Centre(Step):
    name = "centre"
    needs_whole_assay = True

    level: float

    @classmethod
    def fit(cls, train, recipe):
        return cls(float(np.nanmean(train.values)))

    def apply(self, samples):
        return samples.values - np.nanmean(samples.values, axis=1, keepdims=True) + self.level

    @classmethod
    def sentence(cls, train, recipe):
        return "Each sample was centred on its mean."


@dataclass(frozen=True, kw_only=True)
class LargestGap(Method):
    name = "gap"
    description = "by the largest differences of means"
    ranking_measure = "Difference of means"

    size: int = 1

    def search(self, candidates, forced, seed):
        gaps = candidates.values[candidates.is_case].mean(axis=0) - candidates.values[~candidates.is_case].mean(axis=0)
        panel = np.argsort(-gaps)[: self.size].tolist()
        return Search(panel, path=[PathStep(column, gaps[column]) for column in panel], feature_scores=gaps)


@pytest.fixture
def added():
    STEPS.add(Cap), STEPS.add(Centre), METHODS.add(LargestGap)
    yield
    STEPS.remove("cap"), STEPS.remove("centre"), METHODS.remove("gap")


def test_they_work_from_selection_to_the_report(built, added, tmp_path):
    panel = built.select("first", name="p", method="gap", method_options={"size": 2}, repeats=1)
    assert sorted(panel.features) == PLANTED
    assert rows(built, "select count(score), count(loocv_accuracy) from feature_scores") == [(12, 0)]

    built.validate("p", on="second", splits=20)
    model = built.export("p", output=tmp_path / "p.json").model
    assert [step["step"] for step in json.loads((tmp_path / "p.json").read_text())["steps"]] == [
        *("scale", "centre", "floor", "correct", "cap", "impute")
    ]
    assert model.steps[-2].caps.tolist() == [marker.training.maximum for marker in model.markers]

    transferred = dict(rows(built, "select sample_id, score from predictions where protocol = 'transfer'"))
    new = cohort_frame(2, prefix="s")
    predicted = built.predict(tmp_path / "p.json", new).frame.set_index("sample_id").score
    in_marts = dict(rows(built, "select sample_id, score from model_scores where cohort = 'second'"))
    for scores in (predicted, in_marts):
        assert [scores[sample] for sample in transferred] == pytest.approx(list(transferred.values()), abs=1e-9)
    new[new.columns[5:]] *= 3
    assert built.predict(tmp_path / "p.json", new).frame.score.tolist() == pytest.approx(predicted.tolist())
    [(problem,)] = rows(
        built,
        "with x (sample_id, name, value) as (values ('a', 'APOE', '9')) select problem from score_samples('p', 'x')",
    )
    assert "only Python" in problem

    built.report(output=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    page += "".join(b64decode(figure).decode() for figure in re.findall(r"svg\+xml;base64,([^\"]+)", page))
    for text in (
        "capped at the training",
        "centred on its mean",
        "largest differences of means",
        "Difference of means",
    ):
        assert text in page
    assert "Leave-one-out accuracy" not in page


def test_a_model_whose_step_is_not_registered_is_refused_by_name(built, tmp_path):
    STEPS.add(Cap)
    try:
        built.select("first", name="p", nested=False)
        built.export("p", output=tmp_path / "p.json")
    finally:
        STEPS.remove("cap")
    with pytest.raises(ValueError, match="Unknown step 'cap'"):
        built.predict(tmp_path / "p.json", cohort_frame(2))
    with pytest.raises(ValueError, match="Unknown step 'cap'"):
        built.validate("p")


def test_two_pipelines_are_stored_apart(built):
    built.panel_add("p", PLANTED, cohort="first")
    for last in (SVC(), LogisticRegression(random_state=0)):
        built.validate("p", on="second", protocols="transfer", classifier=make_pipeline(StandardScaler(), last))
    first, second = rows(built, f"select classifier from {OF_PANELS} where protocol = 'transfer' order by run_id")
    assert "SVC" in first[0]
    assert "LogisticRegression" in second[0]


def test_the_methods_text_tells_what_a_pooled_run_did(built, tmp_path):
    built.load_table(cohort_frame(3, prefix="t").drop(columns="age"), name="third")
    built.define("third", label="diagnosis", case="AD", control="healthy")
    built.select("first", name="p", pooled_with="third", repeats=1)
    built.validate("p", on="second", protocols="transfer", reference_samples=["s024", "s025", "s026"])
    built.report(output=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "estimated given sex and cohort," in page
    assert "given age" not in page
    assert "set on reference samples" in page
