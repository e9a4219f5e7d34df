"""Catalogue names and scikit-learn classifiers behind one way to seed, fit and score them."""

from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np
from scipy.special import expit

from panelhouse.analysis.classifiers.catalogue import canonical_name, is_seeded, make_classifier
from panelhouse.analysis.cohort import Bools, Cohort, Floats
from panelhouse.analysis.errors import AnalysisError

Classifier = Any
"""A name from the catalogue, `auto`, or any scikit-learn classifier."""

N_SEEDS = 10


@dataclass(frozen=True)
class Scores:
    """A model's answers for some samples. A higher score is more like a case."""

    score: Floats
    predicted_case: Bools
    probability: Floats | None


def classifier_name(classifier: Classifier) -> str:
    """What the results call this classifier."""
    if not isinstance(classifier, str):
        name = type(classifier).__name__
        return "auto" if name == "PanelModel" else name
    return "auto" if classifier.casefold() == "auto" else canonical_name(classifier)


def is_named(classifier: Classifier, name: str) -> bool:
    """Whether the classifier was asked for by this name, in any spelling."""
    return isinstance(classifier, str) and classifier_name(classifier) == name


def new_classifier(classifier: Classifier, seed: int) -> Any:
    """An unfitted copy. `seed` fills each `random_state` or `seed` that the user left as None."""
    if is_named(classifier, "auto"):
        from panelhouse.analysis.auto.model import PanelModel

        return PanelModel()
    if isinstance(classifier, str):
        return make_classifier(classifier, seed=seed)
    from sklearn.base import clone

    seeds = dict.fromkeys(_open_seeds(classifier), seed)
    return clone(classifier).set_params(**seeds)


def as_searched(classifier: Classifier, selector: Any) -> Classifier:
    """For `auto` after an `auto` search, the search's own model: it knows how far to trust each marker."""
    return getattr(selector, "model_", classifier) if is_named(classifier, "auto") else classifier


def load_classifier(classifier: Classifier) -> None:
    """Check it and import its code before tasks start: threads that import at once can see half a module."""
    new_classifier(classifier, 0)


def seeds_by_repeat(classifier: Classifier, n_repeats: int, seed: int) -> list[list[int]]:
    """The seeds to fit in each repeat: ten or more fits in all for a classifier with a random part."""
    if not _has_random_part(classifier):
        return [[seed]] * n_repeats
    each = -(-N_SEEDS // n_repeats)
    return [[seed + repeat * each + turn for turn in range(each)] for repeat in range(n_repeats)]


def fit_on(estimator: Any, values: Floats, train: Cohort) -> Any:
    """Fit a selector or classifier, with the subjects and batches if its `fit` takes them."""
    extras = {"groups": train.subjects, "sites": train.batches}
    accepted = signature(estimator.fit).parameters
    given = {name: column for name, column in extras.items() if name in accepted and column is not None}
    return estimator.fit(values, train.is_case.astype(int), **given)


def threshold_of(model: Any) -> float:
    """The score above which a fitted classifier calls a case."""
    return 0.0 if hasattr(model, "decision_function") else 0.5


def score_with(model: Any, values: Floats) -> Scores:
    """The decision value where there is one, else the probability, else the call itself."""
    if classifier_name(model) == "auto":
        log_odds = model.decision_function(values)
        return Scores(log_odds, log_odds > 0, expit(log_odds))
    probability = model.predict_proba(values)[:, 1] if hasattr(model, "predict_proba") else None
    if hasattr(model, "decision_function"):
        score = model.decision_function(values)
    else:
        score = model.predict(values) if probability is None else probability
    return Scores(np.asarray(score, dtype=np.float64), model.predict(values) == 1, probability)


def _has_random_part(classifier: Classifier) -> bool:
    if isinstance(classifier, str):
        return not is_named(classifier, "auto") and is_seeded(classifier)
    return bool(_open_seeds(classifier))


def _open_seeds(classifier: Any) -> list[str]:
    if isinstance(classifier, type) or not all(hasattr(classifier, name) for name in ("get_params", "predict")):
        raise AnalysisError(
            f"{classifier!r} is not a classifier. Give a name such as 'SVM', or a scikit-learn classifier "
            "such as LogisticRegression()."
        )
    parameters = classifier.get_params().items()
    return [name for name, value in parameters if name.endswith(("random_state", "seed")) and value is None]
