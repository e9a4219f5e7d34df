"""The best of several panels."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from panelhouse.analysis.estimates.choice import Ranked, Tried, best_of
from panelhouse.analysis.metrics.intervals import resampled_auc_interval
from panelhouse.analysis.vocabulary import Protocol

IS_CASE = np.arange(40) % 2 == 0
IDS = np.arange(40).astype(str)


def tried(rng, effect=0.0):
    return Tried(np.arange(40) // 10, IDS, IS_CASE, (rng.normal(size=40) + effect * IS_CASE).round(1))


def test_weighted_aucs_equal_scikit_learns():
    rng = np.random.default_rng(0)
    panel, weights = tried(rng, 1.0), rng.integers(1, 4, (5, 40))
    folds = np.arange(40).reshape(4, 10)
    expected = [
        np.mean([roc_auc_score(IS_CASE[f], panel.score[f], sample_weight=w[f]) for f in folds]) for w in weights
    ]
    np.testing.assert_allclose(Ranked.of(panel, np.arange(40)).aucs(weights), expected)


def test_the_best_of_ten_on_noise_comes_back_to_chance():
    rng = np.random.default_rng(0)
    choices = [best_of([tried(rng) for _ in range(10)], {}) for _ in range(15)]
    assert np.mean([each.apparent for each in choices]) > 0.63
    assert np.mean([each.corrected[0] for each in choices]) == pytest.approx(0.5, abs=0.05)
    assert all(each.corrected[1] < 0.5 for each in choices)


def test_a_clear_winner_keeps_its_auc():
    rng = np.random.default_rng(0)
    choice = best_of([tried(rng), tried(rng, 3.0), tried(rng)], {})
    assert choice.best == 1
    assert choice.corrected[0] == pytest.approx(choice.apparent, abs=0.02)
    assert choice.corrected[1] <= resampled_auc_interval(choice.apparent, 20, 20, Protocol.NESTED)[0]
