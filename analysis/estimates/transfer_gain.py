"""The added value of a frozen model in the cohort that it was applied to."""

from dataclasses import replace

import numpy as np

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.added_value import PanelScores, added_value, predict_from, shared_covariates
from panelhouse.analysis.estimates.summary import Answer
from panelhouse.analysis.estimates.transfer import Trained, Transfer


def with_added_value(moved: Transfer, trained: Trained, test: Cohort, seed: int) -> Transfer:
    """Both models of the covariates are frozen too. Without a covariate in common, nothing is added."""
    predictions, train = moved.frozen.predictions, trained.train
    assert predictions is not None
    rows = predictions.sample[predictions.repeat == 0]
    scored = test.columns([]).rows(rows)
    names = shared_covariates(train, scored)
    if not names:
        return moved
    together = []
    for repeat, model in enumerate(trained.models):
        scores = PanelScores(
            model.training_scores(trained.prepared, seed), predictions.score[predictions.repeat == repeat]
        )
        together.append(Answer(repeat, 0, rows, predict_from(names, train, scored, scores)))
    alone = [Answer(0, 0, np.asarray(rows), predict_from(names, train, scored))]
    frozen = replace(moved.frozen, added_value=added_value(test, moved.frozen, names, alone, together))
    return replace(moved, frozen=frozen)
