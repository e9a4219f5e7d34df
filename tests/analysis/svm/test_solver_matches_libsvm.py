import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC

from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.svm.compiled import MAX_SAMPLES, padded_rows
from panelhouse.analysis.svm.radial import fill_kernel
from panelhouse.analysis.svm.solver import solve
from tests.analysis.svm.oracle import cohorts, radial_kernel, standardised, synthetic


def assert_matches_svc(kernel, is_case, cost):
    solution = solve(kernel, is_case, cost=cost, tolerance=1e-8)
    expected = SVC(kernel="precomputed", C=cost, tol=1e-8).fit(kernel, is_case).decision_function(kernel)
    np.testing.assert_allclose(kernel @ solution.dual_coef + solution.intercept, expected, atol=5e-4)
    return solution


@given(cohorts(features=3), st.sampled_from([0.05, 1.0, 10.0]), st.booleans())
def test_decisions_match_svc_on_radial_and_linear_kernels(cohort, cost, is_linear):
    values, is_case = cohort
    samples = standardised(values)
    solution = assert_matches_svc(samples @ samples.T if is_linear else radial_kernel(samples), is_case, cost)
    alphas = np.where(is_case, solution.dual_coef, -solution.dual_coef)
    assert alphas.min() >= 0
    assert alphas.max() <= cost + 1e-12
    assert solution.dual_coef.sum() == pytest.approx(0, abs=1e-10)


def test_without_a_free_support_vector_the_intercept_is_the_middle_of_its_interval():
    values, is_case = synthetic(0, features=1, shape="noise")
    solution = assert_matches_svc(radial_kernel(standardised(values)), is_case, cost=0.01)
    np.testing.assert_allclose(np.abs(solution.dual_coef), 0.01)


def test_identical_samples_give_the_larger_class():
    solution = assert_matches_svc(np.ones((7, 7)), np.arange(7) < 5, cost=1.0)
    assert solution.intercept == pytest.approx(1)


def test_the_vectorised_exponential_matches_numpy():
    feature = np.concatenate([np.linspace(0, 9, 62), [30, 1e100]])
    kernel = padded_rows(64, 64)
    fill_kernel(kernel, padded_rows(64, 64), feature, 0.7)
    expected = np.exp(-0.7 * np.subtract.outer(feature, feature) ** 2)
    np.testing.assert_allclose(kernel, expected, rtol=1e-12, atol=1e-80)


@pytest.mark.parametrize(
    ("kernel", "is_case", "options", "message"),
    [
        (np.eye(4), np.ones(4, bool), {}, "one class"),
        (np.eye(3), np.arange(4) < 2, {}, "4 by 4"),
        (np.full((4, 4), np.nan), np.arange(4) < 2, {}, "finite"),
        (np.eye(4), np.arange(4) < 2, {"cost": 0}, "above zero"),
        (np.eye(4), np.arange(MAX_SAMPLES + 1) < 2, {}, "at most 10,000 samples"),
    ],
)
def test_an_impossible_fit_is_refused(kernel, is_case, options, message):
    with pytest.raises(AnalysisError, match=message):
        solve(kernel, is_case, **options)
