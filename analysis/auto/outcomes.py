"""Method `auto` for a time to an event, a number or several classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from panelhouse.analysis.auto.classifier import FOLDS, LARGEST_SIZE, kept_and_spread
from panelhouse.analysis.auto.effects import effects_under
from panelhouse.analysis.auto.model import PanelModel
from panelhouse.analysis.auto.regression import Regression
from panelhouse.analysis.auto.search import Path, search_together
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.methods.base import PathStep, Search
from panelhouse.analysis.splits import stratified_folds
from panelhouse.analysis.tasks import single_threaded
from panelhouse.analysis.training import predictors_of


@single_threaded()
def search_outcome(train: Cohort, max_size: int | None, forced: Sequence[int], seed: int, same_unit: bool) -> Search:
    """As `PanelClassifier.fit`, with a discriminant for each response. A step's score is a correlation with those."""
    if max_size is None or max_size > LARGEST_SIZE:
        raise AnalysisError(f"max_size must be a whole number from 1 to {LARGEST_SIZE}, not {max_size!r}.")
    values, responses = train.values, predictors_of(train)
    has_folds = min(train.count_subjects()) >= 3
    masks = stratified_folds(train, folds=FOLDS, repeats=1, seed=seed).is_train if has_folds else ()
    regressions = [Regression.of(each, mask) for mask in (True, *masks) for each in responses]
    effects, width = effects_under(regressions, values), len(responses)
    paths = search_together(values, regressions[:width], effects[:width], max_size, forced, same_unit)
    first = paths[0]

    held_out = np.zeros((width, len(values)))
    for number, is_train in enumerate(masks, 1):
        own = slice(number * width, (number + 1) * width)
        in_fold = search_together(values, regressions[own], effects[own], first.size, forced, same_unit)
        for row, fold in enumerate(in_fold):
            held_out[row, ~is_train] = fold.discriminant.scores(fold.order)[~is_train]
    shrinkage = [
        kept_and_spread(path.discriminant.scores(path.order[: path.size]), scores, path.discriminant.regression)
        for path, scores in zip(paths, held_out, strict=True)
    ]

    def model_for(columns: Any) -> PanelModel:
        trust = [share for path in paths for share in path.trust[columns].tolist()]
        return PanelModel(trust=trust, drift=first.drift, held_out=np.mean(shrinkage, axis=0).tolist())

    steps = [
        PathStep(feature, float(np.mean([_expected_correlation(path, size) for path in paths])))
        for size, feature in enumerate(first.markers.tolist(), 1)
    ]
    z_scores = np.array([each.z for each in effects[:width]])
    evidence = np.array([path.trust for path in paths]) * z_scores / np.sqrt(regressions[0].freedom + z_scores**2)
    strongest = np.take_along_axis(evidence, np.abs(evidence).argmax(axis=0)[None], axis=0)[0]
    panel = first.markers[: first.size]
    return Search(panel, None, steps, strongest, model_for(panel), model_for)


def _expected_correlation(path: Path, size: int) -> float:
    regression = path.discriminant.regression
    ratio = path.discriminant.expected_separation(path.order[:size]) * np.sqrt(regression.precision / regression.size)
    return float(ratio / np.hypot(1, ratio))
