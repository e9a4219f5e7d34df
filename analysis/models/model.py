"""The one object that a fold, a transfer, a model file and the marts score samples with."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from panelhouse.analysis.arrays import Columns, Floats
from panelhouse.analysis.cohort import Cohort, Samples
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.metrics.results import Scores
from panelhouse.analysis.models.classifiers import Classifier, fit_on, new_classifier, score_with
from panelhouse.analysis.steps.base import CORRECTED, Recipe
from panelhouse.analysis.steps.offset import Offset
from panelhouse.analysis.steps.pipeline import Pipeline, fit_pipeline
from panelhouse.analysis.vocabulary import OwnClassifier


@dataclass(frozen=True)
class Model:
    """`classifier` is a fitted scikit-learn estimator, or the `Formula` that a model file keeps of one."""

    pipeline: Pipeline
    classifier: Any

    def predict(self, samples: Samples) -> Scores:
        """Score samples that have the columns of the training cohort."""
        return score_with(self.classifier, self.pipeline.apply(samples))

    def on_markers(self) -> Self:
        """The rest of the model, for samples that have been through `pipeline.markers`."""
        rest = replace(self.pipeline, assay_steps=(), columns=np.arange(len(self.pipeline.columns)))
        return replace(self, pipeline=rest)

    def shifted(self, offsets: Floats) -> Self:
        """The model for a lab whose markers lie this much higher than in training."""
        return replace(self, pipeline=self.pipeline.then(Offset(offsets)))


def fit_model(
    train: Cohort,
    panel: Columns,
    *,
    classifier: Classifier = OwnClassifier.SVM,
    recipe: Recipe = CORRECTED,
    seed: int = 0,
) -> Model:
    """Learn the steps and the classifier for the columns `panel` from all of `train`."""
    require_measured(train, panel)
    train.require(2, "Training a model")
    recipe.check(train)
    pipeline, markers = fit_pipeline(train, panel, recipe)
    return Model(pipeline, fit_on(new_classifier(classifier, seed), markers))


def require_measured(samples: Samples, panel: Columns) -> None:
    """Refuse a panel with a marker that none of the samples has a value for."""
    if not len(panel):
        raise AnalysisError("The panel is empty. Give at least one marker.")
    markers = samples.columns(panel)
    absent = markers.feature_ids[np.isnan(markers.values).all(axis=0)].tolist()
    if absent:
        raise AnalysisError(
            f"{samples.name} has no value for {', '.join(absent)}. Use a panel without it, or another cohort."
        )
