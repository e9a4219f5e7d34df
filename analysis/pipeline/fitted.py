"""A frozen model for a fixed panel: everything that a new sample passes through."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from panelhouse.analysis.cohort import Cohort, Columns, Floats, Texts
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.pipeline.models import (
    Classifier,
    Scores,
    classifier_name,
    fit_on,
    new_classifier,
    score_with,
    threshold_of,
)
from panelhouse.analysis.pipeline.preprocessing import (
    CORRECTED,
    Adjustment,
    Preprocessing,
    learn_preprocessing,
)
from panelhouse.analysis.pipeline.shift import Distribution, learn_distribution


@dataclass(frozen=True)
class FittedPipeline:
    """`model` is the fitted scikit-learn classifier; it calls a case where its score exceeds `threshold`.

    `distribution` describes the training samples' markers after floors and correction.
    """

    feature_ids: Texts
    preprocessing: Preprocessing
    classifier: str
    model: Any
    threshold: float
    distribution: Distribution

    def predict(self, cohort: Cohort, *, offsets: Floats | float = 0.0) -> Scores:
        """Score a cohort whose columns are the panel's. `offsets` are subtracted after the correction."""
        corrected = self.preprocessing.corrected(cohort) - offsets
        return score_with(self.model, self.preprocessing.filled(corrected))


def fit_pipeline(
    train: Cohort,
    panel: Columns,
    *,
    classifier: Classifier = "SVM",
    adjustment: Adjustment = CORRECTED,
    seed: int = 0,
) -> FittedPipeline:
    """Learn the preprocessing and the classifier for the columns `panel` from all of `train`."""
    train = panel_columns(train, panel)
    train.require(2, "Training a model")
    adjustment.check(train)
    preprocessing, values = learn_preprocessing(train, adjustment)
    model = fit_on(new_classifier(classifier, seed), values, train)
    distribution = learn_distribution(preprocessing.corrected(train), train.is_case)
    return FittedPipeline(
        train.feature_ids,
        preprocessing,
        classifier_name(classifier),
        model,
        threshold_of(model),
        distribution,
    )


def panel_columns(cohort: Cohort, panel: Columns) -> Cohort:
    """The cohort cut to the panel, each of whose markers must have been measured in it."""
    if not len(panel):
        raise AnalysisError("The panel is empty. Give at least one marker.")
    markers = cohort.columns(panel)
    if absent := markers.feature_ids[np.isnan(markers.values).all(axis=0)].tolist():
        raise AnalysisError(
            f"{cohort.name} has no value for {', '.join(absent)}. Use a panel without it, or another cohort."
        )
    return markers
