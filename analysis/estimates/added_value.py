"""What a panel's score adds to a model of the covariates."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from panelhouse.analysis.arrays import Bools, Floats, is_numeric
from panelhouse.analysis.cohort import BATCH, Cohort
from panelhouse.analysis.correction import learn_design
from panelhouse.analysis.estimates.summary import Answer, summarise
from panelhouse.analysis.metrics.results import AddedValue, Estimate, Scores
from panelhouse.analysis.metrics.roc import wald
from panelhouse.analysis.models.classifiers import blind_scores, fit_on, score_with
from panelhouse.analysis.models.plain import PlainModel
from panelhouse.analysis.vocabulary import Metric, OwnClassifier

RESAMPLING_INFLATION = 1.5
"""Under resampling, the models vary with the subjects as well."""
_FEWEST_KNOWN = 10


class PanelScores(NamedTuple):
    """A model's scores of its training samples, as if they had been new, and of the test samples."""

    train: Floats
    test: Floats


def predict_from(names: Collection[str], train: Cohort, test: Cohort, panel: PanelScores | None = None) -> Scores:
    """The outcome's own model of these possible confounders, and of the panel's score if that is given."""
    known = {name: column for name, column in train.possible_confounders().items() if name in names}
    design = learn_design(known)
    terms, new_terms = design.rows(known, len(train)), design.rows(_facts(test), len(test))
    if panel is not None:
        mean = panel.train.mean(axis=0)
        terms, new_terms = np.column_stack([terms, panel.train - mean]), np.column_stack([new_terms, panel.test - mean])
    model = PlainModel()
    if not terms.shape[1]:
        return blind_scores(model, train, len(test))
    spread = terms.std(axis=0)
    spread[spread <= 1e-12] = 1.0
    return score_with(fit_on(model, train.with_values(terms / spread)), new_terms / spread)


def shared_covariates(train: Cohort, test: Cohort) -> list[str]:
    """Those that vary in training and are known for most test samples. Batches and strata do not carry over."""
    given = {**test.background, **test.covariates}
    return [
        name
        for name, column in train.possible_confounders().items()
        if name in given and len(np.unique(column)) > 1 and _share_known(given[name], column) >= 0.5
    ]


def added_value(
    cohort: Cohort, estimate: Estimate, names: Sequence[str], alone: Sequence[Answer], together: Sequence[Answer]
) -> AddedValue | None:
    """The gain is tested as a paired difference, by each subject's influence on it (DeLong et al. 1988)."""
    is_judged = _with_all_known(cohort, names, alone)
    covariates_only, combined = (
        summarise(
            cohort,
            _only(answers, is_judged),
            estimate.protocol,
            classifier=name,
            is_corrected=False,
            train_cohort=estimate.train_cohort,
        )
        for name, answers in ((OwnClassifier.COVARIATES, alone), (OwnClassifier.COMBINED, together))
    )
    outcome = cohort.outcome
    alone_value = covariates_only.metrics[outcome.main_metric]
    gain = combined.metrics[outcome.main_metric] - alone_value
    if np.isnan(gain):
        return None
    assert combined.predictions is not None
    assert covariates_only.predictions is not None
    influence = outcome.influence(combined.predictions) - outcome.influence(covariates_only.predictions)
    if not estimate.protocol.is_frozen:
        influence *= np.sqrt(RESAMPLING_INFLATION)
    bound = np.inf if outcome.main_metric == Metric.R2 else 1.0
    test = wald(gain, influence, null=0.0, lowest=-bound, highest=bound)
    high = test.ci_high
    if not estimate.protocol.is_frozen:
        # Where the folds find no useful panel, their models give it no weight, and the difference hardly varies.
        high = max(high, combined.metrics.with_interval(outcome.main_metric)[2] - alone_value)
    return AddedValue(
        tuple(names), outcome.main_metric, covariates_only, combined, gain, test.ci_low, high, test.p_value
    )


def _with_all_known(cohort: Cohort, names: Sequence[str], answers: Sequence[Answer]) -> Bools:
    """Where an age is unknown, a marker of age would seem to add to it. Such samples count only if few others are."""
    is_tested = np.isin(np.arange(len(cohort)), np.concatenate([answer.rows for answer in answers]))
    is_known = is_tested.copy()
    for name, column in cohort.background.items():
        if name in names:
            is_known &= np.isfinite(column) if is_numeric(column) else column != ""
    is_enough = is_known.any() and min(cohort.columns([]).rows(is_known).count_subjects()) >= _FEWEST_KNOWN
    return is_known if is_enough else is_tested


def _only(answers: Sequence[Answer], is_kept: Bools) -> list[Answer]:
    kept = [(answer, is_kept[answer.rows]) for answer in answers]
    return [answer._replace(rows=answer.rows[own], scores=answer.scores.rows(own)) for answer, own in kept if own.any()]


def _facts(cohort: Cohort) -> Mapping[str, NDArray[Any]]:
    """With their gaps, which take the training mean."""
    groups = {
        name: column for name, column in ((BATCH, cohort.batches), ("stratum", cohort.strata)) if column is not None
    }
    return {**groups, **cohort.background, **cohort.covariates}


def _share_known(column: NDArray[Any], in_training: NDArray[Any]) -> float:
    if is_numeric(column) != is_numeric(in_training):
        return 0.0
    is_known = np.isfinite(column) if is_numeric(column) else np.isin(column, in_training) & (column != "")
    return float(is_known.mean())
