"""How the nested estimate changes with the panel's size, and what all features together reach."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.auto.all_features import SumsAsScores, ridge_sums
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.cuts import Cut
from panelhouse.analysis.estimates.selection import Selection
from panelhouse.analysis.estimates.summary import Answer, gather
from panelhouse.analysis.metrics.results import Scores
from panelhouse.analysis.models.model import finish_model
from panelhouse.analysis.steps.pipeline import NO_STEPS
from panelhouse.analysis.vocabulary import Aim, Protocol

LARGEST = 20


@dataclass(frozen=True)
class SizeCurve:
    """The main metric with its interval, for each start of the search's path and, last, for all features."""

    size: list[int]
    is_all_features: list[bool]
    value: Floats
    ci_low: Floats
    ci_high: Floats


def scores_by_size(selection: Selection, rows: Ints) -> list[Scores]:
    """Of one fold's test `rows`: for each start of the path, and then for all candidates."""
    search, procedure = selection.search, selection.procedure
    recipe, path = replace(procedure.recipe, cut=Cut(Aim.OWN)), [step.feature for step in search.path][:LARGEST]
    train, test = selection.candidates.columns(path), selection.candidates.in_rows(rows).columns(path)
    scores = []
    for size in range(1, len(path) + 1):
        classifier = search.classifier_for(path[:size]) if search.classifier_for else procedure.method.classifier
        model = finish_model(NO_STEPS, train.columns(range(size)), classifier, recipe, procedure.seed)
        scores.append(model.classify(test.values[:, :size], test.batches))
    train_sums, test_sums = ridge_sums(selection.candidates, rows)
    everything = finish_model(NO_STEPS, train.with_values(train_sums), SumsAsScores(), recipe, procedure.seed)
    return [*scores, everything.classify(test_sums, test.batches)]


def size_curve(cohort: Cohort, folds: Sequence[Sequence[Answer]], n_features: int) -> SizeCurve:
    """A fold whose path is shorter than others' counts with its longest panel."""
    longest = max(map(len, folds)) - 1 if min(map(len, folds)) > 1 else 0
    by_size = [[fold[min(size, len(fold) - 2)] for fold in folds] for size in range(longest)]
    rows = []
    for answers in (*by_size, [fold[-1] for fold in folds]):
        metrics = cohort.outcome.measure(gather(cohort, answers), Protocol.NESTED).metrics
        rows.append(metrics.with_interval(cohort.outcome.main_metric))
    return SizeCurve([*range(1, longest + 1), n_features], [*[False] * longest, True], *np.transpose(rows))
