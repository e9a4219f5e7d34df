import json

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import log_loss

from panelhouse.analysis import PanelClassifier
from panelhouse.analysis.auto.model import PanelModel
from tests.analysis.auto.synthetic import planted


@pytest.mark.parametrize(
    ("estimator", "p", "case_share"), [(PanelClassifier, 500, 0.5), (PanelClassifier, 500, 0.25), (PanelModel, 5, 0.3)]
)
def test_probabilities_match_frequencies_in_unseen_samples(estimator, p, case_share):
    effects, options = [1.1, 0.9, 0.7], {"p": p, "case_share": case_share}
    values, is_case = planted(effects, n=1000, seed=99, **options)
    models = [estimator().fit(*planted(effects, n=100, seed=seed, **options)) for seed in range(20)]
    predicted = np.concatenate([model.predict_proba(values)[:, 1] for model in models])
    bins = np.digitize(predicted, np.quantile(predicted, [0.2, 0.4, 0.6, 0.8]))
    errors = np.bincount(bins, predicted - np.tile(is_case, 20)) / np.bincount(bins)
    assert np.abs(errors).max() < 0.06


def test_a_panel_chosen_from_noise_is_not_confident():
    values, is_case = planted([], n=500, p=1000, seed=99)
    models = [PanelClassifier().fit(*planted([], n=60, p=1000, seed=seed)) for seed in range(10)]
    assert np.mean([log_loss(is_case, model.predict_proba(values)) for model in models]) < np.log(2) + 0.02


def test_with_many_samples_the_model_is_nearly_the_linear_discriminant():
    values, is_case = planted([1.0, -0.5, 0.3], n=5000, p=3)
    values[:, 1] += 0.5 * values[:, 0]
    expected = LinearDiscriminantAnalysis().fit(values, is_case).predict_proba(values)
    assert np.abs(PanelModel().fit(values, is_case).predict_proba(values) - expected).mean() < 0.025


def test_the_models_options_refit_it_after_a_trip_through_json():
    values, is_case = planted([1.0])
    values[:, 1] += 1.5 * is_case
    classifier = PanelClassifier().fit(values, is_case)
    panel = values[:, classifier.panel_]
    again = PanelModel(**json.loads(json.dumps(classifier.model_.get_params()))).fit(panel, is_case)
    np.testing.assert_array_equal(again.predict_proba(panel), classifier.predict_proba(values))


def test_the_fitted_arrays_give_the_same_probabilities_in_sql():
    values, is_case = planted([1.0], p=3)
    values[::7, 1] = np.nan
    model = PanelModel().fit(values, is_case)
    markers = pd.DataFrame({name: getattr(model, f"{name}_") for name in ("fill", "center", "scale", "coef")})
    with duckdb.connect() as database:
        database.register("markers", markers.reset_index(names="marker"))
        database.register("cells", pd.DataFrame(values).reset_index(names="id").melt("id", var_name="marker"))
        sums = database.sql(
            """select sum(coef * t) from (
                select *, asinh((coalesce(value, fill) - center) / scale) as t from cells join markers using (marker)
            ) group by id order by id"""
        ).fetchall()
    np.testing.assert_allclose(expit(model.intercept_ + np.ravel(sums)), model.predict_proba(values)[:, 1], atol=1e-12)


def test_a_fixed_panels_units_do_not_matter():
    values, is_case = planted([1.0, 1.0], p=3)
    other = values * [1e-6, -3.0, 1e6] + [0.0, 7.0, 1e7]
    expected = PanelModel().fit(values, is_case).predict_proba(values)
    np.testing.assert_allclose(PanelModel().fit(other, is_case).predict_proba(other), expected, atol=1e-8)


def test_a_shift_far_beyond_the_training_range_keeps_the_ranking():
    values, is_case = planted([2.0], p=1)
    scores = PanelModel().fit(values, is_case).decision_function(np.sort(values, axis=0) + 50)
    assert (np.diff(scores) > 0).all()
