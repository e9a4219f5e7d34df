import numpy as np
import pytest

from panelhouse.analysis.estimates import batches
from panelhouse.analysis.tasks import running_on
from tests.analysis.cohorts import holdout, kfold, synthetic


@pytest.mark.parametrize(
    ("protocol", "count", "cells", "n_batches"),
    [
        (holdout, {"splits": 200}, 199 * 30, 2),
        (holdout, {"splits": 101}, 1, 2),
        (holdout, {"splits": 51}, 1, 1),
        (kfold, {"folds": 3, "repeats": 7}, 1, 3),
    ],
)
def test_one_repeat_more_than_fills_the_batches_is_not_left_alone(protocol, count, cells, n_batches, monkeypatch):
    monkeypatch.setattr(batches, "CELLS_PER_BATCH", cells)
    cohort, kept = synthetic(30, 2, effect=1.0), []
    whole = protocol(cohort, [0, 1], **count)
    joined = protocol(cohort, [0, 1], keep=kept.append, **count)
    parts = [each.predictions for each in (joined, *kept)]
    assert len(parts) == n_batches
    np.testing.assert_array_equal(np.concatenate([part.repeat for part in parts]), whole.predictions.repeat)
    np.testing.assert_allclose(joined.roc.true_positive_rate, whole.roc.true_positive_rate)
    assert joined.metrics["auc"] == pytest.approx(whole.metrics["auc"])


@pytest.mark.parametrize("classifier", ["SVM", "auto"])
def test_batches_that_run_side_by_side_keep_their_own_repeats(classifier, monkeypatch):
    monkeypatch.setattr(batches, "CELLS_PER_BATCH", 1)
    cohort = synthetic(30, 2, effect=1.0)

    def run(threads):
        kept = []
        with running_on(threads=threads):
            joined = holdout(cohort, [0, 1], splits=151, classifier=classifier, keep=kept.append)
        return [(each.predictions.repeat.tolist(), each.predictions.score.tolist()) for each in (joined, *kept)]

    in_turn = run(1)
    assert [repeats[0] for repeats, _ in in_turn] == [0, 50, 100]
    assert run(8) == in_turn
