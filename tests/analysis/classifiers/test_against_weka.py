import numpy as np
import pandas as pd
import pytest

from benchmarks.weka import CLASSES, carrying_ranges, jobs_for
from panelhouse.analysis.classifiers.catalogue import PAPER_CLASSIFIERS, is_seeded, make_classifier
from tests.analysis.classifiers.ray import (
    N_AD_TEST,
    PAPER_ERRORS,
    SIGNATURES,
    random_signature_jobs,
    ray_problem,
    weka_reference,
)
from tests.analysis.classifiers.synthetic import FROZEN, PROBLEMS

WEKA = pd.read_csv(FROZEN, index_col=["problem", "sample"])
UNSEEDED = [name for name in CLASSES if not is_seeded(name)]
SEEDED = [name for name in CLASSES if is_seeded(name)]


def as_weka_runs_it(name, problem):
    if name in ("IB1", "IBk", "LWL"):
        return carrying_ranges(name, problem)
    model = make_classifier(name).fit(problem.train, problem.is_case)
    return model.predict_proba(problem.test)[:, 1]


@pytest.fixture(scope="module")
def ray(shared):
    return {size: ray_problem(shared, size) for size in SIGNATURES}


@pytest.fixture(scope="module")
def reference(shared):
    return pd.concat([weka_reference(shared, size) for size in SIGNATURES])


@pytest.fixture(scope="module")
def calls(ray):
    """For each classifier: seeds by signatures by test samples."""
    return {
        name: np.stack([[job.ours() >= 0.5 for job in jobs_for(problem, name)] for problem in ray.values()], axis=1)
        for name in PAPER_CLASSIFIERS
    }


@pytest.mark.parametrize("key", PROBLEMS)
@pytest.mark.parametrize("name", UNSEEDED)
def test_probabilities_equal_wekas_on_synthetic_data(name, key):
    # Weka solves for K*'s rates only roughly.
    tolerance = 0.03 if name == "KStar" else 2e-4
    np.testing.assert_allclose(as_weka_runs_it(name, PROBLEMS[key]), WEKA.loc[key, name], atol=tolerance)


@pytest.mark.parametrize("key", PROBLEMS)
@pytest.mark.parametrize("name", SEEDED)
def test_probabilities_over_ten_seeds_are_near_wekas_on_synthetic_data(name, key):
    ours = np.mean([job.ours() for job in jobs_for(PROBLEMS[key], name)], axis=0)
    assert np.abs(ours - WEKA.loc[key, name]).mean() < 0.07


@pytest.mark.parametrize("name", UNSEEDED)
def test_predictions_agree_with_weka_on_rays_data(name, ray, reference):
    ours = np.concatenate([as_weka_runs_it(name, problem) for problem in ray.values()])
    assert np.mean((ours >= 0.5) == (reference[name] >= 0.5)) >= 0.99


# Weka's agreement with itself, as benchmarks/weka_agreement.py measures it.
@pytest.mark.parametrize(
    ("name", "with_itself"),
    [
        ("SimpleLogistic", 0.970),
        ("MultilayerPerceptron", 0.945),
        ("Decorate", 0.881),
        ("RandomCommittee", 0.918),
        ("LMT", 0.941),
        ("RandomForest", 0.902),
    ],
)
def test_seeded_classifiers_agree_with_weka_as_it_does_with_itself(name, with_itself, calls, reference):
    assert np.mean(calls[name].reshape(10, -1) == (reference[name] >= 0.5).to_numpy()) > with_itself - 0.02


@pytest.mark.parametrize(("name", "least"), [("IB1", 0.96), ("IBk", 0.96), ("LWL", 0.99), ("NBTree", 0.93)])
def test_known_differences_from_weka_stay_small(name, least, calls, reference):
    assert np.mean(calls[name].reshape(-1, len(reference)) == (reference[name] >= 0.5).to_numpy()) > least


def test_mean_errors_of_the_signatures_are_within_one_of_the_papers(ray, calls):
    rates = np.mean([(runs != ray[5].test_is_case).mean(axis=0) for runs in calls.values()], axis=0)
    errors = np.column_stack([rates[:, :N_AD_TEST].sum(axis=1), rates[:, N_AD_TEST:].sum(axis=1)])
    np.testing.assert_allclose(errors, [PAPER_ERRORS[size] for size in SIGNATURES], atol=1.0)


@pytest.mark.parametrize(("size", "mean", "deviation"), [(18, 15.1, 5.4), (6, 30.6, 6.2)])
def test_random_signatures_are_within_sampling_error_of_the_papers(shared, size, mean, deviation):
    jobs = random_signature_jobs(shared, size, 100, 1)
    errors = [np.count_nonzero((job.ours() >= 0.5) != job.problem.test_is_case) for job in jobs]
    assert abs(np.mean(errors) - mean) < 3 * np.sqrt(deviation**2 / 20 + np.var(errors) / len(errors))
