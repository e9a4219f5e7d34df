"""Fitting a panel's model as `transfer` does, and keeping its numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from panelhouse.analysis.arrays import Columns, is_numeric
from panelhouse.analysis.classifiers.catalogue import CLASSIFIERS, make_classifier
from panelhouse.analysis.cohort import BATCH, Cohort
from panelhouse.analysis.errors import AnalysisError, RefusalError
from panelhouse.analysis.locked.model import AssayFeatures, LockedClassifier, LockedModel, Marker
from panelhouse.analysis.locked.plausibility import plausible_limits
from panelhouse.analysis.locked.records import Covariate, Levels, Origin
from panelhouse.analysis.models.classifiers import Classifier, classifier_name
from panelhouse.analysis.models.model import fit_model, may_be_blank
from panelhouse.analysis.models.shift import distribution_by_outcome
from panelhouse.analysis.steps import Recipe
from panelhouse.analysis.steps.correct import Correct
from panelhouse.analysis.steps.floor import floored
from panelhouse.analysis.steps.pipeline import needed_columns
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.vocabulary import OF_METHODS, OwnClassifier, Remedy, Role


def lock(
    train: Cohort,
    panel: Columns,
    *,
    classifier: Classifier,
    recipe: Recipe,
    genes: Mapping[str, Sequence[str]],
    keys: Mapping[str, str],
    origin: Origin,
) -> LockedModel:
    """The panel's model. `keys` are the attributes that were read as `age` and `sex`."""
    name = classifier_name(classifier)
    _require_lockable(name)
    needed, places = needed_columns(train, panel, recipe)
    train = train.columns(needed)
    model = fit_model(train, places, classifier=classifier, recipe=recipe, seed=origin.seed)
    pipeline, formula = model.pipeline, model.classifier.formula_
    if model.threshold is not None:
        formula = replace(formula, threshold=model.threshold, is_tie_a_case=False)
    measured = pipeline.markers(train)
    lowest, highest = plausible_limits(floored(measured.values), train.scale)
    training = distribution_by_outcome(pipeline.with_gaps(train), train)
    is_often_blank = may_be_blank(measured).tolist()
    markers = [
        Marker(
            feature_id=feature,
            genes=tuple(genes.get(feature, ())),
            lowest=lowest[index],
            highest=highest[index],
            training=Levels(**{level: values[index].item() for level, values in vars(training).items()}),
            may_be_blank=is_often_blank[index],
        )
        for index, feature in enumerate(measured.feature_ids.tolist())
    ]
    assay = None
    if pipeline.assay_steps:
        features = tuple(train.feature_ids.tolist())
        assay = AssayFeatures(feature_ids=features, genes=tuple(tuple(genes.get(feature, ())) for feature in features))
    locked = LockedModel(
        origin=origin,
        covariates=tuple(_covariates(train, recipe, keys)) if pipeline.step(Correct) else (),
        markers=tuple(markers),
        classifier=LockedClassifier(name=name, formula=formula, cut=str(recipe.cut) if recipe.cut else None),
        steps=(Rescale.fit(train, recipe), *pipeline.assay_steps, *pipeline.marker_steps),
        assay=assay,
    )
    if recipe.added:
        _require_round_trip(locked, train if assay else train.columns(places))
    return locked


def _covariates(train: Cohort, recipe: Recipe, keys: Mapping[str, str]) -> Iterator[Covariate]:
    for name, values in recipe.covariates_of(train).items():
        role = Role(name) if name in keys else Role.OTHER
        if recipe.batches and name == BATCH:
            role = Role.BATCH
        key = keys.get(name, name)
        if is_numeric(values):
            yield Covariate(name=name, role=role, key=key, minimum=values.min(), maximum=values.max())
        else:
            yield Covariate(name=name, role=role, key=key, levels=tuple(np.unique(values).tolist()))


def _require_lockable(name: str) -> None:
    def is_linear(name: str) -> bool:
        from panelhouse.analysis.classifiers.base import LinearClassifier  # scikit-learn

        return name in CLASSIFIERS and isinstance(make_classifier(name), LinearClassifier)

    own = [OwnClassifier.SVM, *OF_METHODS]
    if name not in own and not is_linear(name):
        choices = ", ".join([*own, *filter(is_linear, CLASSIFIERS)])
        raise RefusalError(f"{name} cannot be locked as a model; {choices} can.", Remedy.OTHER_CLASSIFIER)


def _require_round_trip(locked: LockedModel, train: Cohort) -> None:
    """A step from outside the package may hold something that a file cannot."""
    try:
        read = LockedModel.model_validate_json(locked.model_dump_json())
        is_same = np.allclose(read.model.predict(train).score, locked.model.predict(train).score, rtol=1e-9)
    except (ValueError, TypeError):
        is_same = False
    if not is_same:
        raise AnalysisError(
            f"The steps {', '.join(step.name for step in locked.steps)} do not survive being written to a file. "
            "An added step's fields must be finite numbers, texts, tuples, `Numbers` or `PerFeature` arrays."
        )
