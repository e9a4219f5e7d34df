"""The permutation test, random signatures and random pools."""

from dataclasses import replace

import numpy as np
import pytest

from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.baselines import random_pools, random_signatures
from panelhouse.analysis.estimates.nested import nested
from panelhouse.analysis.estimates.permutation import exchangeable_blocks, permutation_test
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.steps.base import Recipe
from panelhouse.analysis.tasks import running_on
from tests.analysis.cohorts import by, synthetic

QUICK = by("svmtfs", max_size=1)


def test_a_real_marker_beats_every_shuffle():
    result = permutation_test(synthetic(effect=3.0), QUICK, permutations=19)
    assert (result.p_value, len(result.null)) == (0.05, 19)


def test_noise_stops_early_at_the_same_place_on_any_number_of_threads():
    results = []
    for threads in (1, 16):
        with running_on(threads=threads):
            results.append(permutation_test(synthetic(markers=0, seed=3), QUICK))
    one, many = results
    assert len(one.null) < 200
    assert one.p_value == many.p_value == 10 / len(one.null)
    assert np.sum(one.null >= one.observed - 1e-12) == 10


def test_shuffles_keep_the_labels_tie_to_age_sex_and_batch():
    cohort = replace(synthetic(120, covariates=True), batches=np.tile(["a", "b"], 60))
    age, rng = cohort.covariates["age"], np.random.default_rng(0)
    cohort = replace(cohort, outcome=TwoClasses(age + rng.normal(0, 10, 120) > 70))
    labels = np.array([cohort.is_case[exchangeable_blocks(cohort).shuffled(rng)] for _ in range(30)])
    for part in (cohort.batches == "a", cohort.covariates["sex"] == "male"):
        assert (labels[:, part].sum(axis=1) == cohort.is_case[part].sum()).all()
    assert np.mean([age[each].mean() for each in labels]) == pytest.approx(age[cohort.is_case].mean(), abs=1)
    assert len(np.unique(labels, axis=0)) == 30


def test_subjects_move_whole_and_pairs_swap_within():
    is_case = np.r_[np.repeat(np.arange(10) < 5, 2), np.tile([True, False], 10)]
    cohort = replace(synthetic(), outcome=TwoClasses(is_case), subjects=np.repeat(np.arange(20), 2).astype(str))
    blocks = exchangeable_blocks(cohort)
    cases = is_case[blocks.shuffled(np.random.default_rng(0))].reshape(20, 2).sum(axis=1)
    assert sorted(cases[:10]) == [0] * 5 + [2] * 5
    assert (cases[10:] == 1).all()
    assert blocks.count_shuffles(cohort) == 252 * 2**10


def test_labels_that_follow_the_batch_cannot_be_tested():
    cohort = synthetic()
    with pytest.raises(AnalysisError, match=r"only 1 possible arrangement among.* like batch"):
        permutation_test(replace(cohort, batches=cohort.is_case.astype(str)), QUICK)


def test_a_real_panel_ranks_first_among_random_signatures():
    train, test = synthetic(features=30), synthetic(features=30, seed=1)
    result = random_signatures(train, test, [0, 1], signatures=4, pool=range(10, 30))
    assert (result.classifier, result.signatures.shape) == ("RandomForest", (4, 2))
    assert result.signatures.min() >= 10
    assert (result.errors.rank, result.auc.rank, result.errors.p_value) == (1, 1, 0.2)
    assert result.errors.random.mean() == pytest.approx(20, abs=5)
    within = random_signatures(train, None, [20, 21], signatures=3, pool=[0, 1], size=1, classifier="SVM")
    assert (within.protocol, within.errors.rank) == ("kfold", 4)


def test_a_pool_is_compared_with_random_pools():
    cohort = synthetic(features=200, markers=1, effect=3.0)
    assert random_pools(cohort, replace(QUICK, pool=[0, 7, 8]), pools=4).rank == 1
    with pytest.raises(AnalysisError, match="fewer than all"):
        random_pools(cohort, replace(QUICK, pool=range(200)))


def test_noise_does_not_score_the_share_of_cases_in_adjusted_sites():
    is_case = np.r_[np.arange(45) < 36, np.arange(45) < 9]
    sites = {"outcome": TwoClasses(is_case), "batches": np.repeat(["a", "b"], 45)}
    cohorts = [replace(synthetic(90, 300, markers=0, seed=seed), **sites) for seed in range(16)]
    adjusted = by(recipe=Recipe(batches=True))
    found = [nested(cohort, adjusted, repeats=1).estimate.metrics["auc"] for cohort in cohorts]
    assert np.mean(found) == pytest.approx(0.5, abs=0.05)
