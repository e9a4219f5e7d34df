import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import norm
from sklearn.linear_model import Ridge

from panelhouse.analysis.auto import all_features
from panelhouse.analysis.auto.calibration import LEAST_SLOPE, calibrate
from panelhouse.analysis.auto.discriminant import Discriminant
from panelhouse.analysis.auto.effects import effects_under
from panelhouse.analysis.auto.regression import Predictors, Regression
from panelhouse.analysis.auto.search import Path
from panelhouse.analysis.auto.shrinkage import retained_share
from panelhouse.analysis.blocks import LazyMatrix
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.steps.candidates import Candidates
from panelhouse.analysis.sums import levelled_sums
from tests.analysis.auto.synthetic import planted


def test_effects_given_sites_and_covariates_match_generalised_least_squares():
    values, is_case = planted([1.0], n=40, p=4)
    sites, is_train, age = np.arange(40) % 3, np.arange(40) >= 6, values[:, 3] + np.arange(40) / 10
    regression = Regression.of(Predictors(is_case[None] * 1.0, np.arange(40), sites, age[:, None]), is_train)
    [effects] = effects_under([regression], LazyMatrix.of(values))
    standard = (age - age[6:].mean()) / age[6:].std()
    covariance = (np.eye(40) + (sites == sites[:, None]) + np.outer(standard, standard))[6:, 6:]
    fits = [sm.GLS(column[6:], sm.add_constant(is_case[6:] * 1.0), covariance).fit() for column in values.T]
    np.testing.assert_allclose(effects.slope[0], [fit.params[1] for fit in fits])
    np.testing.assert_allclose(effects.z[0], [fit.tvalues[1] * np.sqrt(29 / 32) for fit in fits])


def test_each_step_is_the_best_by_brute_force():
    values, is_case = planted([1.0, 0.9, 0.8, 0.7], p=120)
    values += np.random.default_rng(1).standard_normal((80, 1))
    regression = Regression.of(Predictors(is_case[None] * 1.0, np.arange(80), np.zeros(80, int), np.empty((80, 0))))
    matrix = LazyMatrix.of(values)
    path = Path.of(matrix, regression, effects_under([regression], matrix)[0], 4, ())
    every = Discriminant.of(values.T.copy(), regression, path.trust, path.drift)
    damped, [believed] = every.damped.values.T, every.believed
    residuals = damped - np.where(is_case[:, None], *(damped[c].mean(axis=0) for c in (is_case, ~is_case)))
    within = residuals.T @ residuals / 78
    covariance = 80 / 180 * within + np.diag(100 / 180 * within.diagonal() + path.drift)

    def distance(panel):
        return believed[panel] @ np.linalg.solve(covariance[np.ix_(panel, panel)], believed[panel])

    for size, marker in enumerate(path.markers):
        chosen = path.markers[:size].tolist()
        assert marker == max(set(range(120)) - set(chosen), key=lambda new: distance([*chosen, new]))


def test_shrinkage_approaches_the_bayes_rule_of_the_true_prior():
    random = np.random.default_rng(0)
    z = random.standard_normal(50_000) * np.where(random.random(50_000) < 0.1, 3, 1)
    real, null = 0.1 * norm.pdf(z, scale=3), 0.9 * norm.pdf(z)
    errors = z * (retained_share(z) - 8 / 9 * real / (real + null))
    assert np.sqrt(np.mean(errors**2)) < 0.1


def test_calibration_matches_a_logistic_regression_and_never_reverses_the_ranking():
    values, is_case = planted([1.0], n=4000, p=1, case_share=0.3)
    expected = sm.Logit(is_case, sm.add_constant(values)).fit(disp=False).params
    prior, slope, middle = calibrate(values[:, 0], is_case, np.ones(4000))
    assert [prior - slope * middle, slope] == pytest.approx(expected, abs=0.02)
    assert calibrate(-values[:, 0], is_case, np.ones(4000))[1] == LEAST_SLOPE


@pytest.mark.parametrize(
    ("limits", "tolerance"), [({}, 1e-5), ({"_LARGEST_EXACT": 0}, 0.02), ({"_LARGEST_EXACT": 0, "_MOST_KEPT": 0}, 0.02)]
)
def test_all_features_together_are_a_ridge_regression_on_standardised_values(limits, tolerance, monkeypatch):
    for name, limit in limits.items():
        monkeypatch.setattr(all_features, name, limit)
    values, is_case = planted([1.0, 1.0], p=2000)
    train, test = np.arange(60), np.arange(60, 80)
    standard = values / values[train].std(axis=0)
    expected = Ridge(2000).fit(standard[train], is_case[train]).predict(standard) - is_case[train].mean()
    cohort = Cohort("c", np.arange(80).astype(str), np.arange(2000).astype(str), values, TwoClasses(is_case))
    sums = all_features.ridge_sums(Candidates.of(cohort).in_rows(train), test)
    np.testing.assert_allclose(np.concatenate(sums)[:, 0], expected, atol=tolerance * expected.std())


@pytest.mark.parametrize(("n_markers", "n_samples", "n_rows"), [(1, 3, 1), (4, 1024, 2), (7, 1025, 3), (9, 2500, 12)])
def test_sums_in_tiles_equal_plain_products(n_markers, n_samples, n_rows):
    generator = np.random.default_rng(n_samples)
    markers = 1e6 + generator.normal(size=(n_markers, n_samples))
    rows, weights = generator.normal(size=(n_rows, n_samples)), generator.random((n_rows + 1, n_samples))
    products, squares = levelled_sums(markers, rows, weights)
    levelled = markers - markers[:, :1]
    np.testing.assert_allclose(products, rows @ levelled.T, rtol=1e-11, atol=1e-11)
    np.testing.assert_allclose(squares, weights @ (levelled**2).T, rtol=1e-12)
