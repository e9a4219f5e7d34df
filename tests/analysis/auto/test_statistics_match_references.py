import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import norm

from panelhouse.analysis.auto.calibration import LEAST_SLOPE, calibrate
from panelhouse.analysis.auto.design import Design
from panelhouse.analysis.auto.discriminant import NOISE, Discriminant
from panelhouse.analysis.auto.evidence import preference, retained_share
from panelhouse.analysis.auto.markers import Markers
from panelhouse.analysis.auto.search import search
from panelhouse.analysis.auto.terms import Shapes, learn_terms
from tests.analysis.auto.synthetic import banded, planted


def plain_design(is_case):
    return Design.of(is_case, np.arange(len(is_case)), np.zeros(len(is_case), dtype=int))


def test_correlations_within_sites_match_generalised_least_squares():
    values, is_case = planted([1.0], n=40, p=4)
    sites, is_train = np.arange(40) % 3, np.arange(40) >= 6
    terms = learn_terms(Shapes.of(values.T), Design.of(is_case, np.arange(40), sites, is_train))
    covariance = (np.eye(40) + (sites == sites[:, None]))[6:, 6:]
    fits = [sm.GLS(column[6:], sm.add_constant(is_case[6:] * 1.0), covariance).fit() for column in values.T]
    t = np.array([fit.tvalues[1] for fit in fits])
    np.testing.assert_allclose(terms.correlation, t / np.sqrt(t**2 + 32))


def test_a_banded_term_is_the_regression_on_value_and_size():
    values, is_case = banded(p=1, above=0.7)
    terms = learn_terms(Shapes.of(values.T), plain_design(is_case))
    fit = sm.OLS(is_case * 1.0, sm.add_constant(np.hstack([values, np.abs(values)]))).fit()
    assert terms.correlation[0] ** 2 == pytest.approx(fit.rsquared)
    assert terms.slope[0] / terms.bend[0] == pytest.approx(fit.params[1] / fit.params[2])


def test_each_step_is_the_best_by_brute_force():
    values, is_case = planted([1.0, 0.9, 0.8, 0.7], p=25)
    values += np.random.default_rng(1).standard_normal((80, 1))
    shapes, design = Shapes.of(Markers.learn(values).scaled), plain_design(is_case)
    terms, path = learn_terms(shapes, design), search(shapes, np.zeros((2, 25)), design, 4, ()).markers

    def distance(panel):
        chosen = terms.take(np.array(panel))
        covariance = Discriminant.of(chosen, design).shrunk
        assert np.linalg.eigvalsh(covariance).min() > NOISE
        return chosen.correlation @ np.linalg.solve(covariance, chosen.correlation)

    for size, marker in enumerate(path):
        assert marker == max(set(range(25)) - set(path[:size]), key=lambda new: distance([*path[:size], new]))


def test_shrinkage_approaches_the_bayes_rule_of_the_true_prior():
    random = np.random.default_rng(0)
    z = random.standard_normal(50_000) * np.where(random.random(50_000) < 0.1, 3, 1)
    real, null = 0.1 * norm.pdf(z, scale=3), 0.9 * norm.pdf(z)
    errors = z * (retained_share(z) - 8 / 9 * real / (real + null))
    assert np.sqrt(np.mean(errors**2)) < 0.1


def test_the_preference_follows_the_data_and_is_silent_on_standardised_markers():
    random = np.random.default_rng(0)
    level = np.linspace(-0.5, 0.5, 3000)
    standing, noise = np.array([level, np.zeros(3000)]), random.standard_normal(3000)
    assert preference(noise, standing, 50)[-1] > 1 > preference(noise * (1 - 1.5 * level), standing, 50)[-1]
    values = random.gamma(2, size=(30, 50))
    assert not Markers.learn((values - values.mean(axis=0)) / values.std(axis=0)).standing.any()


def test_calibration_matches_a_logistic_regression_and_never_reverses_the_ranking():
    values, is_case = planted([1.0], n=2000, p=1, case_share=0.3)
    intercept, slope = sm.Logit(is_case, sm.add_constant(values)).fit(disp=False).params
    assert calibrate(values[:, 0], plain_design(is_case)) == pytest.approx((slope, intercept), abs=0.01)
    assert calibrate(-values[:, 0], plain_design(is_case)) == pytest.approx((LEAST_SLOPE, np.log(3 / 7)))
