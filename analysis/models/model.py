"""The one object that a fold, a transfer, a model file and the marts score samples with."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, cast

import numpy as np
from scipy.special import expit

from panelhouse.analysis.arrays import Bools, Columns, Floats, Texts
from panelhouse.analysis.cohort import Cohort, Samples
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.metrics.results import Scores
from panelhouse.analysis.models.classifiers import Classifier, fit_on, new_classifier, score_with, takes_covariates
from panelhouse.analysis.models.thresholds import honest_scores, learn_threshold
from panelhouse.analysis.steps.base import CORRECTED, Recipe
from panelhouse.analysis.steps.offset import Offset
from panelhouse.analysis.steps.pipeline import Pipeline, fit_pipeline
from panelhouse.analysis.vocabulary import OwnClassifier


@dataclass(frozen=True)
class Model:
    """`classifier` is a fitted scikit-learn estimator, or the `Formula` that a model file keeps of one.

    A score above `threshold` is a case; without one, the classifier calls. A sample of one of the training batches
    has that batch's entry of `batch_offsets` taken off its score.
    """

    pipeline: Pipeline
    classifier: Any
    threshold: float | None = None
    batch_offsets: Mapping[str, float] = field(default_factory=dict)

    def predict(self, samples: Samples) -> Scores:
        """Score samples that have the columns of the training cohort."""
        return self.classify(self.pipeline.apply(samples), samples.batches)

    def classify(self, values: Floats, batches: Texts | None) -> Scores:
        """Score values that have been through the pipeline."""
        scores = score_with(self.classifier, values)
        if self.batch_offsets and batches is not None:
            score = scores.score - _offsets(self.batch_offsets, batches)
            if scores.details:
                return cast(Scores, self.classifier.formula_.link.read(score))
            scores = replace(scores, score=score, probability=None if scores.probability is None else expit(score))
        return scores if self.threshold is None else replace(scores, predicted_case=scores.score > self.threshold)

    def training_scores(self, train: Cohort, seed: int) -> Floats:
        """What `predict` would give its own training samples, had they been new. `train` is after the pipeline."""
        scores = honest_scores(self.classifier, train, seed)
        by_site = getattr(self.classifier, "site_offsets_", {})
        if self.batch_offsets or train.batches is None or not by_site:
            return scores
        return scores + _offsets(by_site, train.batches)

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
    return finish_model(*prepare_panel(train, panel, classifier, recipe), classifier, recipe, seed)


def prepare_panel(train: Cohort, panel: Columns, classifier: Classifier, recipe: Recipe) -> tuple[Pipeline, Cohort]:
    """The steps of such a model, and the training samples after them."""
    require_measured(train, panel)
    train.require(2, "Training a model")
    recipe.check(train)
    return fit_pipeline(train, panel, for_classifier(recipe, classifier))


def for_classifier(recipe: Recipe, classifier: Classifier) -> Recipe:
    """The recipe that leaves the covariates to a classifier that takes them."""
    return replace(recipe, in_model=takes_covariates(classifier))


def finish_model(pipeline: Pipeline, markers: Cohort, classifier: Classifier, recipe: Recipe, seed: int) -> Model:
    """Fit the classifier and its threshold to training samples that have been through `pipeline`."""
    fitted = fit_on(new_classifier(classifier, seed), markers)
    offsets = getattr(fitted, "site_offsets_", {}) if recipe.batches else {}
    return Model(pipeline, fitted, learn_threshold(fitted, markers, recipe.cut, seed), offsets)


def _offsets(by_batch: Mapping[str, float], batches: Texts) -> Floats:
    none = np.zeros_like(next(iter(by_batch.values()), 0.0))
    return np.array([by_batch.get(batch, none) for batch in batches.tolist()])


def may_be_blank(markers: Cohort) -> Bools:
    """The markers that most of some training class lacks, so that a whole file of such samples may lack them."""
    groups, is_gap = markers.outcome.groups, np.isnan(markers.values)
    return np.any([is_gap[groups == group].mean(axis=0) > 0.5 for group in np.unique(groups)], axis=0)


def require_measured(samples: Samples, panel: Columns, is_exempt: Bools | bool = False) -> None:
    """Refuse a panel with a marker that none of the samples has a value for."""
    if not len(panel):
        raise AnalysisError("The panel is empty. Give at least one marker.")
    markers = samples.columns(panel)
    absent = markers.feature_ids[np.isnan(markers.values).all(axis=0) & np.logical_not(is_exempt)].tolist()
    if absent:
        raise AnalysisError(
            f"{samples.name} has no value for {', '.join(absent)}. Use a panel without it, or another cohort."
        )
