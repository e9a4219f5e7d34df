import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import norm
from sklearn.linear_model import Ridge

from panelhouse.analysis.auto.all_features import AllFeatures
from panelhouse.analysis.auto.calibration import LEAST_SLOPE, calibrate
from panelhouse.analysis.auto.discriminant import Discriminant
from panelhouse.analysis.auto.effects import effects_under, retained_share
from panelhouse.analysis.auto.regression import Predictors, Regression
from panelhouse.analysis.auto.search import search
from tests.analysis.auto.synthetic import planted


def test_effects_given_sites_and_covariates_match_generalised_least_squares():
    values, is_case = planted([1.0], n=40, p=4)
    sites, is_train, age = np.arange(40) % 3, np.arange(40) >= 6, values[:, 3] + np.arange(40) / 10
    regression = Regression.of(Predictors(is_case * 1.0, np.arange(40), sites, age[:, None]), is_train)
    [effects] = effects_under([regression], values)
    standard = (age - age[6:].mean()) / age[6:].std()
    covariance = (np.eye(40) + (sites == sites[:, None]) + np.outer(standard, standard))[6:, 6:]
    fits = [sm.GLS(column[6:], sm.add_constant(is_case[6:] * 1.0), covariance).fit() for column in values.T]
    np.testing.assert_allclose(effects.slope, [fit.params[1] for fit in fits])
    np.testing.assert_allclose(effects.z, [fit.tvalues[1] * np.sqrt(29 / 32) for fit in fits])


def test_each_step_is_the_best_by_brute_force():
    values, is_case = planted([1.0, 0.9, 0.8, 0.7], p=120)
    values += np.random.default_rng(1).standard_normal((80, 1))
    regression = Regression.of(Predictors(is_case * 1.0, np.arange(80), np.zeros(80, int), np.empty((80, 0))))
    path = search(values, regression, effects_under([regression], values)[0], 4, ())
    every = Discriminant.of(values, regression, path.trust, path.drift)
    residuals = every.damped - np.where(is_case[:, None], *(every.damped[c].mean(axis=0) for c in (is_case, ~is_case)))
    within = residuals.T @ residuals / 78
    covariance = 80 / 180 * within + np.diag(100 / 180 * within.diagonal() + path.drift)

    def distance(panel):
        return every.believed[panel] @ np.linalg.solve(covariance[np.ix_(panel, panel)], every.believed[panel])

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


def test_all_features_together_are_a_ridge_regression_on_standardised_values():
    values, is_case = planted([1.0, 1.0], p=200)
    expected = Ridge(200).fit(values / values.std(axis=0), is_case).coef_ / values.std(axis=0)
    np.testing.assert_allclose(AllFeatures().fit(values, is_case).coef_, expected, atol=1e-6)
