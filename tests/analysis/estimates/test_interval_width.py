"""Resampled intervals keep their coverage, and narrow as the model settles."""

import numpy as np
import pytest
from scipy.special import ndtr

from panelhouse.analysis.estimates.summary import Answer, summarise
from panelhouse.analysis.metrics.instability import instability
from panelhouse.analysis.metrics.intervals import auc_score_interval
from panelhouse.analysis.metrics.results import Scores
from panelhouse.analysis.splits import stratified_folds
from panelhouse.analysis.vocabulary import Protocol
from tests.analysis.cohorts import synthetic


def weights(cohort):
    """The five largest differences of means."""
    difference = cohort.values[cohort.is_case].mean(axis=0) - cohort.values[~cohort.is_case].mean(axis=0)
    return difference * (np.abs(difference) >= np.sort(np.abs(difference))[-5])


def estimated(cohort, repeats=3):
    splits, answers = stratified_folds(cohort, folds=5, repeats=repeats), []
    for is_train, repeat, fold in zip(splits.is_train, splits.repeat, splits.fold, strict=True):
        train = cohort.rows(is_train)
        score = (cohort.values[~is_train] - train.values.mean(axis=0)) @ weights(train)
        answers.append(Answer(repeat, fold, np.flatnonzero(~is_train), Scores(score, score > 0, None)))
    return summarise(cohort, answers, Protocol.NESTED, classifier="c", is_corrected=False)


@pytest.mark.parametrize(("n", "effect", "most_excess"), [(40, 0.0, 2), (90, 0.8, 1.7), (400, 0.8, 1.1)])
def test_coverage_and_width(n, effect, most_excess):
    hits, excess = [], []
    for seed in range(60):
        cohort = synthetic(n, 50, markers=5, effect=effect, seed=seed)
        final = weights(cohort)
        auc, low, high = estimated(cohort).metrics.with_interval("auc")
        hits.append(low <= ndtr(effect * final[:5].sum() / np.sqrt(2 * final @ final)) <= high)
        excess.append((high - low) / np.ptp(auc_score_interval(auc, n / 2, n / 2, 1.0)))
    assert np.mean(hits) >= 0.92
    assert 1 <= np.mean(excess) <= most_excess


def test_one_repeat_shows_nothing_of_stability():
    cohort = synthetic(400, 50, markers=5, effect=0.8)
    assert instability(estimated(cohort, repeats=1).predictions) == 1
    assert instability(estimated(cohort).predictions) < 0.1
