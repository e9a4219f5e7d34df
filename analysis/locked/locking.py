"""Fitting a panel's pipeline as `transfer` does, and keeping its numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from panelhouse.analysis.classifiers.base import LinearClassifier
from panelhouse.analysis.classifiers.catalogue import CLASSIFIERS, make_classifier
from panelhouse.analysis.classifiers.smo import LinearSVM
from panelhouse.analysis.cohort import BATCH, Cohort, Floats
from panelhouse.analysis.correction import apply_floors
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.locked.model import FORMAT, NOTICE, VERSION, LockedModel, Origin
from panelhouse.analysis.locked.plausibility import plausible_limits
from panelhouse.analysis.pipeline.fitted import FittedPipeline, fit_pipeline
from panelhouse.analysis.pipeline.models import Classifier, classifier_name
from panelhouse.analysis.pipeline.preprocessing import Adjustment


def lock(
    train: Cohort,
    *,
    classifier: Classifier,
    adjustment: Adjustment,
    scale: str,
    genes: Mapping[str, Sequence[str]],
    keys: Mapping[str, str],
    origin: Origin,
) -> LockedModel:
    """The model of all columns of `train`. `keys` are the attributes that were read as `age` and `sex`."""
    _require_lockable(classifier_name(classifier))
    panel = range(len(train.feature_ids))
    fitted = fit_pipeline(train, panel, classifier=classifier, adjustment=adjustment, seed=origin.seed)
    steps = fitted.preprocessing
    centres, spreads, rule = _rule(fitted)
    lowest, highest = plausible_limits(apply_floors(train.values, steps.floors), scale)
    columns = {
        "lowest": lowest,
        "highest": highest,
        "floor": steps.floors,
        "slopes": steps.slopes,
        "fill": steps.fills,
        "centre": centres,
        "factor": 1 / spreads,
    }
    markers = [
        {name: values[index].tolist() for name, values in columns.items()}
        | {"feature_id": feature, "genes": genes.get(feature, ())}
        | {"training": {name: values[index].item() for name, values in vars(fitted.distribution).items()}}
        for index, feature in enumerate(train.feature_ids.tolist())
    ]
    covariates = []
    for name, values in adjustment.covariates_of(train).items():
        role = "batch" if adjustment.batches and name == BATCH else name if name in keys else "other"
        levels = steps.design.levels.get(name)
        extent = {"levels": levels} if levels else {"minimum": values.min(), "maximum": values.max()}
        covariates.append({"name": name, "role": role, "key": keys.get(name, name), **extent})
    terms = [{key: value for key, value in vars(term).items() if key != "name"} for term in steps.design.terms]
    return LockedModel.model_validate(
        {"format": FORMAT, "version": VERSION, "notice": NOTICE, "origin": origin, "scale": scale}
        | {"covariates": covariates, "terms": terms, "markers": markers}
        | {"classifier": {"name": fitted.classifier, "threshold": fitted.threshold, **rule}}
    )


def _require_lockable(name: str) -> None:
    def is_linear(name: str) -> bool:
        return name in CLASSIFIERS and isinstance(make_classifier(name), LinearClassifier)

    if name not in ("SVM", "auto") and not is_linear(name):
        choices = ", ".join(["SVM", "auto", *filter(is_linear, CLASSIFIERS)])
        raise AnalysisError(f"{name} cannot be locked as a model. Give --classifier one of {choices}.")


def _rule(fitted: FittedPipeline) -> tuple[Floats, Floats, dict[str, Any]]:
    """The classifier's centres and spreads, and the fields of its `Rule`."""
    model = fitted.model
    is_linear = isinstance(model, LinearClassifier)
    rule = {
        "intercept": np.asarray(model.intercept_).item(),
        "is_tie_a_case": is_linear,
        "is_log_odds": fitted.classifier != "SVM" and not isinstance(model, LinearSVM),
    }
    if is_linear:
        weights = model.coef_[0]
        return np.zeros_like(weights), np.ones_like(weights), rule | {"kind": "linear", "weights": weights.tolist()}
    if fitted.classifier == "auto":
        rule |= {"kind": "arcsinh", "weights": model.coef_.tolist(), "band_weights": model.band_coef_.tolist()}
        return model.center_, model.scale_, rule
    rule |= {"kind": "radial", "gamma": model.gamma_, "dual_weights": model.dual_coef_.tolist()}
    return model.mean_, model.scale_, rule | {"support_vectors": model.support_vectors_.tolist()}
