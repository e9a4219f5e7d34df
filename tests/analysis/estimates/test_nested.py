from dataclasses import replace

import numpy as np
import pytest

from panelhouse.analysis.estimates.confounding import confounding
from panelhouse.analysis.estimates.nested import cross_validate, nested, selection_stability
from panelhouse.analysis.estimates.selection import select
from panelhouse.analysis.methods import METHODS
from panelhouse.analysis.models.classifiers import classifier_name
from panelhouse.analysis.models.model import fit_model
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.splits import stratified_folds
from panelhouse.analysis.steps.base import Recipe
from panelhouse.wording import word
from tests.analysis.cohorts import by, synthetic


@pytest.mark.parametrize("name", METHODS)
def test_held_out_samples_cannot_change_the_model_that_predicts_them(name):
    cohort = replace(synthetic(covariates=True), batches=np.tile(["a", "b"], 20))
    cohort.values[::9, :4], cohort.values[1::11, :4] = np.nan, -np.inf
    splits = stratified_folds(cohort, folds=3, repeats=1, seed=0)
    witness, *others = np.flatnonzero(~splits.is_train[0])
    values, is_case, age = cohort.values.copy(), cohort.is_case.copy(), cohort.covariates["age"].copy()
    values[others], values[others, 0], age[others] = values[others] * -30, np.nan, 20
    is_case[[witness, *others[:3]]] ^= True
    tampered = replace(cohort, values=values, outcome=TwoClasses(is_case), covariates={**cohort.covariates, "age": age})
    procedure = by(name, 3, recipe=Recipe(batches=True))
    (before, folds), (after, tampered_folds) = (
        cross_validate(each, splits, [procedure], in_full=True)[0] for each in (cohort, tampered)
    )
    assert len(folds[0].panel) > 0
    assert folds[0].panel.tolist() == tampered_folds[0].panel.tolist()
    assert folds[0].combined[0].scores.score[0] == tampered_folds[0].combined[0].scores.score[0]
    assert before.predictions.sample[0] == witness
    assert before.predictions.score[0] == after.predictions.score[0]


@pytest.mark.parametrize("name", ["auto", "svmfs"])
def test_a_fold_predicts_with_the_model_that_its_training_samples_would_export(name):
    cohort, method = synthetic(effect=1.0, covariates=True), by(name)
    predictions = nested(cohort, method, repeats=1).estimate.predictions
    rows = predictions.sample[predictions.fold == 0]
    train = cohort.rows(~np.isin(np.arange(40), rows))
    selection = select(train, method)
    model = fit_model(train, selection.panel, classifier=selection.classifier)
    assert classifier_name(selection.classifier) == method.classifier
    expected = model.predict(cohort.rows(rows)).score
    np.testing.assert_allclose(predictions.score[predictions.fold == 0], expected)


def test_noise_gives_a_high_search_score_and_a_chance_estimate():
    cohorts, method = [synthetic(40, 300, markers=0, seed=seed) for seed in range(12)], by("svmfs")
    assert np.mean([select(each, method).search.score for each in cohorts]) > 0.85
    results = [nested(each, method, repeats=1) for each in cohorts]
    assert np.mean([each.estimate.metrics["auc"] for each in results]) == pytest.approx(0.5, abs=0.08)
    assert "not shown to be better than chance" in word(results[0].result)


def test_the_headline_says_when_the_correction_costs_much():
    cohort = synthetic(60, markers=0)
    age = 70 + 6 * cohort.is_case + np.random.default_rng(1).normal(0, 6, 60)
    cohort.values[:, 0] += age
    result = nested(replace(cohort, covariates={"age": age}), by("svmfs", max_size=1), repeats=1)
    assert (
        f"Without correction it is {result.uncorrected.metrics['auc']:.2f}, but that may be owed to the covariates"
        in word(result.result)
    )


def test_a_stratum_that_gives_the_label_confounds_it():
    cohort = synthetic(markers=0)
    assert "stratum alone" in word(
        confounding(replace(cohort, strata=np.where(cohort.is_case, "clinic", "blood bank")))
    )
    assert confounding(replace(cohort, strata=np.tile(["a", "b"], 20))) is None


def test_a_real_marker_is_found_stable_and_unconfounded():
    result = nested(synthetic(60, markers=1, effect=3.0, covariates=True), by("svmfs", max_size=1))
    assert result.estimate.metrics["auc"] > 0.9
    assert (result.stability.feature_id.tolist(), result.stability.index) == (["f00000"], 1)
    assert (result.estimate.is_corrected, result.uncorrected.is_corrected) == (True, False)
    assert not result.result.confounded
    assert np.bincount(result.estimate.predictions.sample).tolist() == [3] * 60


@pytest.mark.parametrize("driver", ["noise", "disease", "age"])
def test_a_cohort_whose_age_follows_the_label_says_so(driver):
    cohort = synthetic(markers=5 * (driver == "disease"))
    age = 55 + 25 * cohort.is_case + np.random.default_rng(1).normal(0, 7, 40)
    cohort.values[:, :5] += 0.2 * age[:, None] * (driver == "age")
    result = nested(replace(cohort, covariates={"age": age}), by("svmtfs"), repeats=1)
    assert result.result.confounded
    assert "cannot separate the disease from its covariates: age" in word(result.result)


def test_a_label_that_follows_the_batch_is_flagged_without_any_adjustment():
    cohort = synthetic(covariates=True)
    assert confounding(cohort) is None
    assert "age, sex and batch alone" in word(confounding(replace(cohort, batches=cohort.is_case.astype(str))))


def test_copies_of_a_subject_cannot_vouch_for_each_other():
    aucs = []
    for seed in range(6):
        twice = synthetic(30, 30, markers=0, seed=seed).rows(np.tile(np.arange(30), 2))
        twice = replace(twice, subjects=twice.sample_ids, sample_ids=np.arange(60).astype(str))
        aucs.append(nested(twice, by("svmfs"), repeats=1).estimate.metrics["auc"])
    assert np.mean(aucs) < 0.62


def test_a_fold_without_a_panel_predicts_the_training_prior():
    cohort = synthetic(40, 1, markers=0, share=0.25)
    cohort.values[np.argsort(cohort.is_case), 0] = np.r_[np.arange(30), 3 * np.arange(10) + 1.5]
    result = nested(cohort, by("abk", given_classifier="auto"), repeats=1)
    assert result.estimate.predictions.probability.tolist() == [0.25] * 40
    assert (result.estimate.metrics["auc"], result.estimate.metrics["accuracy"]) == pytest.approx((0.5, 0.75))
    assert "5 of 5 folds" in word(result.estimate.notes[0])


def test_stability_of_equal_sized_panels_is_kunchevas_index():
    panels, ids = [np.array([0, 1, 2]), np.array([0, 1, 3]), np.array([0, 4, 5])], np.arange(20).astype(str)
    overlap, by_chance = (2 + 1 + 1) / 3, 3 * 3 / 20
    assert selection_stability(panels, ids, 20).index == pytest.approx((overlap - by_chance) / (3 - by_chance))
