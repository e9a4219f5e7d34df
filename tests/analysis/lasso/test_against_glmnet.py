from dataclasses import replace

import numpy as np
import pytest

from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.nested import nested
from panelhouse.analysis.estimates.selection import Procedure, select
from panelhouse.analysis.lasso.model import PenalisedModel
from panelhouse.analysis.methods import make_method
from panelhouse.analysis.models.classifiers import fit_on, score_with
from tests.analysis.frozen_outcomes import OUTCOMES, VALUES, R, cohort_of

METHODS = {"lasso": 1, "elastic-net": 0.5}


@pytest.mark.parametrize("l1_ratio", METHODS.values())
@pytest.mark.parametrize("family", OUTCOMES)
def test_scores_equal_glmnets_with_unpenalised_covariates_sites_and_forced_markers(family, l1_ratio):
    model = fit_on(PenalisedModel(penalty=0.06, l1_ratio=l1_ratio, forced=[11]), cohort_of(family, is_adjusted=True))
    found = score_with(model, VALUES).score.reshape(len(VALUES), -1)
    expected = np.array(R["penalised"][f"{family} {l1_ratio}"]["scores"])
    assert found - found.mean(axis=0) == pytest.approx(expected - expected.mean(axis=0), abs=2e-3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("family", OUTCOMES)
def test_a_size_limit_takes_the_penalty_and_panel_of_glmnets_path(family, method):
    search = make_method(method, 3).search(cohort_of(family), [], 0)
    expected = R["penalised"][f"{family} {METHODS[method]}"]
    assert sorted(search.panel) == expected["three"]
    assert search.classifier.penalty == pytest.approx(expected["penalty_of_three"], rel=1e-3)


def test_cross_validation_keeps_the_planted_markers_and_the_forced_one():
    found = select(cohort_of("binomial", is_adjusted=True), Procedure(make_method("lasso"), forced=[9]))
    assert found.panel[0] == 9
    assert {0, 1} <= set(found.panel.tolist())
    assert len(found.panel) < 12


def test_calls_weigh_rare_cases_as_much_as_controls():
    cohort = cohort_of("binomial")
    cohort = cohort.rows(~cohort.is_case | (np.cumsum(cohort.is_case) <= 12))
    scores = select(cohort, Procedure(make_method("lasso", 2))).model(0)[0].predict(cohort)
    assert np.mean(scores.probability[cohort.is_case] > 0.5) < 0.3
    halfway = (scores.score[cohort.is_case].mean() + scores.score[~cohort.is_case].mean()) / 2
    assert scores.predicted_case.tolist() == (scores.score > halfway).tolist()


def test_the_nested_estimate_has_a_size_curve():
    found = nested(cohort_of("binomial", is_adjusted=True), Procedure(make_method("lasso", 2)), repeats=1)
    assert found.sizes.value[1] == pytest.approx(found.estimate.metrics["auc"])
    assert found.sizes.size[:2] == [1, 2]


def test_a_limit_of_one_parts_two_markers_that_enter_in_one_step():
    cohort = cohort_of("binomial")
    near_copy = VALUES[:, 0] + 0.02 * VALUES[:, 7]
    cohort = replace(cohort.columns([0, 1]), values=np.column_stack([VALUES[:, 0], near_copy]))
    assert len(make_method("elastic-net", 1).search(cohort, [], 0).panel) == 1


def test_a_ratio_outside_its_range_is_refused():
    with pytest.raises(AnalysisError, match="between 0 and 1"):
        make_method("elastic-net", options={"l1_ratio": 2})


def test_a_site_of_controls_does_not_drag_the_probabilities():
    generator = np.random.default_rng(0)
    is_case, sites = np.r_[np.arange(100) % 2 == 0, np.zeros(30, bool)], np.repeat(["a", "b", "c"], [50, 50, 30])
    values = generator.normal(size=(130, 3)) + is_case[:, None]
    model = PenalisedModel().fit(values, is_case, sites=sites)
    assert model.predict_proba(values)[:, 1].mean() == pytest.approx(is_case.mean(), abs=0.02)
