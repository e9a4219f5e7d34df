"""Catalogue names and scikit-learn classifiers behind one way to seed, fit and score them."""

from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.classifiers.catalogue import canonical_name, is_seeded, make_classifier
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.correction import learn_design
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.formulas import Formula
from panelhouse.analysis.metrics.results import Scores
from panelhouse.analysis.models.plain import OwnModel
from panelhouse.analysis.spelling import in_full
from panelhouse.analysis.vocabulary import OF_METHODS, OwnClassifier

Classifier = Any
"""A name from the catalogue, that of a method's own model, or any scikit-learn classifier."""

N_SEEDS = 10


def classifier_name(classifier: Classifier) -> str:
    """What the results call this classifier. An estimator is named with any settings that are not its defaults."""
    if isinstance(classifier, str):
        return classifier.casefold() if classifier.casefold() in OF_METHODS else canonical_name(classifier)
    return getattr(classifier, "name_in_results", None) or in_full(classifier).removesuffix("()")


def is_named(classifier: Classifier, name: str) -> bool:
    """Whether the classifier was asked for by this name, in any spelling."""
    return isinstance(classifier, str) and classifier_name(classifier) == name


def new_classifier(classifier: Classifier, seed: int) -> Any:
    """An unfitted copy. `seed` fills each `random_state` or `seed` that the user left as None."""
    if is_named(classifier, OwnClassifier.AUTO):
        from panelhouse.analysis.auto.panel import AutoModel

        return AutoModel()
    if _is_own(classifier):
        return replace(classifier)
    if is_named(classifier, OwnClassifier.LASSO) or is_named(classifier, OwnClassifier.ELASTIC_NET):
        from panelhouse.analysis.lasso.model import PenalisedModel

        return PenalisedModel(l1_ratio=1.0 if is_named(classifier, OwnClassifier.LASSO) else 0.5)
    if isinstance(classifier, str):
        return make_classifier(classifier, seed=seed)
    from sklearn.base import clone

    seeds = dict.fromkeys(_open_seeds(classifier), seed)
    return clone(classifier).set_params(**seeds)


def load_classifier(classifier: Classifier) -> None:
    """Check it and import its code before tasks start: threads that import at once can see half a module."""
    new_classifier(classifier, 0)


def seeds_by_repeat(classifier: Classifier, n_repeats: int, seed: int) -> list[list[int]]:
    """The seeds to fit in each repeat: ten or more fits in all for a classifier with a random part."""
    if not _has_random_part(classifier):
        return [[seed]] * n_repeats
    each = -(-N_SEEDS // n_repeats)
    return [[seed + repeat * each + turn for turn in range(each)] for repeat in range(n_repeats)]


def takes_covariates(classifier: Classifier) -> bool:
    """Whether it allows for covariates and batches itself, and so is given uncorrected values."""
    model = new_classifier(classifier, 0)
    return _is_own(model) or "covariates" in signature(model.fit).parameters


def fit_on(estimator: Any, train: Cohort) -> Any:
    """Fit a selector or classifier, with the subjects, batches and covariates if its `fit` takes them."""
    if _is_own(estimator) or not train.has_two_classes:
        if not hasattr(estimator, "fit_outcome"):
            raise AnalysisError(
                f"The outcome of {train.name} is {train.outcome.name}, and this classifier is for two classes. "
                f"Choose from {', '.join(OF_METHODS)}."
            )
        return estimator.fit_outcome(train)
    accepted = signature(estimator.fit).parameters
    extras: dict[str, Any] = {"groups": train.subjects, "sites": train.batches}
    if "covariates" in accepted and train.covariates:
        extras["covariates"] = learn_design(train.covariates).rows(train.covariates, len(train))
    given = {name: column for name, column in extras.items() if name in accepted and column is not None}
    return estimator.fit(train.values, train.outcome.target, **given)


def blind_scores(model: Any, train: Cohort, n_samples: int) -> Scores:
    """What this kind of classifier answers when it has no input."""
    threshold = 0.0 if _is_own(model) or hasattr(model, "decision_function") else 0.5
    has_probability = _is_own(model) or hasattr(model, "predict_proba")
    return train.outcome.blind_scores(n_samples, threshold=threshold, has_probability=has_probability)


def score_with(model: Any, values: Floats) -> Scores:
    """The decision value where there is one, else the probability, else the call itself."""
    if isinstance(model, Formula):
        return model.scores(values)
    if hasattr(model, "formula_") and (model.formula_.is_log_odds or model.formula_.link):
        return model.formula_.scores(values)
    if hasattr(model, "scores_in_one_pass") and not hasattr(model, "decision_function"):
        return model.scores_in_one_pass(values)
    probability = model.predict_proba(values)[:, 1] if hasattr(model, "predict_proba") else None
    if hasattr(model, "decision_function"):
        score = model.decision_function(values)
    else:
        score = model.predict(values) if probability is None else probability
    return Scores(np.asarray(score, dtype=np.float64), model.predict(values) == 1, probability)


def _is_own(classifier: Classifier) -> bool:
    """Whether it is one of ours, outside scikit-learn's contract."""
    return isinstance(classifier, OwnModel) and not hasattr(classifier, "fit")


def _has_random_part(classifier: Classifier) -> bool:
    if isinstance(classifier, str):
        return classifier_name(classifier) not in OF_METHODS and is_seeded(classifier)
    return not _is_own(classifier) and bool(_open_seeds(classifier))


def _open_seeds(classifier: Any) -> list[str]:
    if isinstance(classifier, type) or not all(hasattr(classifier, name) for name in ("get_params", "predict")):
        raise AnalysisError(
            f"{classifier!r} is not a classifier. Give a name such as 'SVM', or a scikit-learn classifier "
            "such as LogisticRegression()."
        )
    parameters = classifier.get_params().items()
    return [name for name, value in parameters if name.endswith(("random_state", "seed")) and value is None]
