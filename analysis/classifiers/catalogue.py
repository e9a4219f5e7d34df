"""Classifiers by name. Importing this module loads neither scikit-learn nor numba."""

from difflib import get_close_matches
from importlib import import_module
from typing import Any, NamedTuple

from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.vocabulary import OwnClassifier


class _Entry(NamedTuple):
    location: str
    is_seeded: bool = False


# In the order of the paper's tables. Names that share a location are one model when there are two classes.
_CATALOGUE = {
    "PAM": _Entry("classifiers.centroids.ShrunkenCentroids", is_seeded=True),
    "SMO": _Entry("classifiers.smo.LinearSVM"),
    "SimpleLogistic": _Entry("classifiers.logitboost.SimpleLogistic", is_seeded=True),
    "Logistic": _Entry("classifiers.logistic.Logistic"),
    "MultilayerPerceptron": _Entry("classifiers.perceptron.MultilayerPerceptron", is_seeded=True),
    "BayesNet": _Entry("classifiers.binned_bayes.BayesNet"),
    "NaiveBayes": _Entry("classifiers.normal_bayes.NaiveBayes"),
    "NaiveBayesSimple": _Entry("classifiers.normal_bayes.NaiveBayesSimple"),
    "NaiveBayesUpdateable": _Entry("classifiers.normal_bayes.NaiveBayes"),
    "IB1": _Entry("classifiers.neighbours.IB1"),
    "IBk": _Entry("classifiers.neighbours.IBk"),
    "KStar": _Entry("classifiers.kstar.KStar"),
    "LWL": _Entry("classifiers.neighbours.LWL"),
    "AdaBoostM1": _Entry("classifiers.stumps.AdaBoostM1"),
    "ClassificationViaRegression": _Entry("classifiers.m5.ClassificationViaRegression"),
    "Decorate": _Entry("classifiers.decorate.Decorate", is_seeded=True),
    "MultiClassClassifier": _Entry("classifiers.logistic.Logistic"),
    "RandomCommittee": _Entry("classifiers.forest.RandomCommittee", is_seeded=True),
    "J48": _Entry("classifiers.c45.J48"),
    "LMT": _Entry("classifiers.lmt.LMT", is_seeded=True),
    "NBTree": _Entry("classifiers.nbtree.NBTree", is_seeded=True),
    "PART": _Entry("classifiers.part.PART"),
    "RandomForest": _Entry("classifiers.forest.RandomForest", is_seeded=True),
    "OrdinalClassClassifier": _Entry("classifiers.c45.J48"),
    "SVM": _Entry("svm.model.RadialSVM"),
}

CLASSIFIERS = tuple(_CATALOGUE)
PAPER_CLASSIFIERS = tuple(name for name in CLASSIFIERS if name != OwnClassifier.SVM)


def canonical_name(name: str) -> str:
    """The catalogue's spelling of a name typed in any letter case, with or without spaces."""
    spellings = {known.casefold(): known for known in CLASSIFIERS}
    typed = "".join(filter(str.isalnum, str(name))).casefold()
    if typed in spellings:
        return spellings[typed]
    near = [spellings[match] for match in get_close_matches(typed, spellings)]
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    raise AnalysisError(f"There is no classifier {name!r}.{hint} Choose from: {', '.join(CLASSIFIERS)}.")


def is_seeded(name: str) -> bool:
    """Whether the classifier shuffles, samples or cross-validates, so that its fit depends on the seed."""
    return _CATALOGUE[canonical_name(name)].is_seeded


def make_classifier(name: str, *, seed: int = 1, **options: Any) -> Any:
    """Make one of the 24 classifiers of Gomez Ravetti and Moscato, or the SVM of Long et al.

    Parameters
    ----------
    name
        Its name in Weka, `PAM` or `SVM`, in any letter case.
    seed
        For a classifier that shuffles, samples or cross-validates.
    options
        Changes to the defaults, which are those of Weka 3.6.

    Returns
    -------
    sklearn.base.ClassifierMixin
        An unfitted classifier for two classes, which takes no gaps.

    Examples
    --------
    >>> from panelhouse.analysis import make_classifier
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(n_samples=60, n_features=30, random_state=0)  # synthetic
    >>> make_classifier("RandomForest", seed=3, n_trees=150).fit(X[:40], y[:40]).predict_proba(X[40:])
    """
    name = canonical_name(name)
    module, _, class_name = _CATALOGUE[name].location.rpartition(".")
    classifier = getattr(import_module(f"panelhouse.analysis.{module}"), class_name)()
    if options:
        known = classifier.get_params()
        if unknown := sorted(options.keys() - known.keys()):
            raise AnalysisError(f"{name} has no option {unknown[0]!r}. Its options: {', '.join(known) or 'none'}.")
        classifier.set_params(**options)
    if is_seeded(name):
        classifier.seed = seed
    return classifier
