"""From the answers of several models to one estimate."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from panelhouse.analysis.arrays import Ints
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.metrics.results import NO_CALLS, Estimate, PredictionRows, Scores
from panelhouse.analysis.vocabulary import OutcomeKind, Protocol


class Answer(NamedTuple):
    """The scores of some rows of a cohort."""

    repeat: Ints | int
    fold: Ints | int
    rows: Ints
    scores: Scores


def gather(cohort: Cohort, answers: Sequence[Answer]) -> PredictionRows:
    """One table from the answers."""
    sample = np.concatenate([answer.rows for answer in answers])
    scores = [answer.scores for answer in answers]
    probabilities = [each.probability for each in scores if each.probability is not None]
    details = {name: np.concatenate([each.details[name] for each in scores]) for name in scores[0].details}
    details |= cohort.outcome.rows(sample).columns()
    return PredictionRows(
        repeat=np.concatenate([np.broadcast_to(answer.repeat, len(answer.rows)) for answer in answers]),
        fold=np.concatenate([np.broadcast_to(answer.fold, len(answer.rows)) for answer in answers]),
        sample=sample,
        sample_id=cohort.sample_ids[sample],
        subject=cohort.subject_codes()[sample],
        score=np.concatenate([each.score for each in scores]),
        predicted_case=np.concatenate([each.predicted_case for each in scores]),
        probability=np.concatenate(probabilities) if len(probabilities) == len(scores) else None,
        is_case=details.pop("is_case", NO_CALLS),
        details=details,
    )


def summarise(
    cohort: Cohort,
    answers: Sequence[Answer],
    protocol: Protocol,
    *,
    classifier: str,
    is_corrected: bool,
    train_cohort: str | None = None,
) -> Estimate:
    """The estimate of models that were trained on `train_cohort`, by default parts of `cohort` itself."""
    predictions = gather(cohort, answers)
    measures = cohort.outcome.measure(predictions, protocol)
    return Estimate(
        protocol,
        classifier,
        cohort.name,
        train_cohort or cohort.name,
        is_corrected,
        measures.metrics,
        predictions,
        measures.confusion,
        measures.roc,
        tables=measures.tables,
        outcome=OutcomeKind(cohort.outcome.name),
        horizon=getattr(cohort.outcome, "horizon", None),
        groups=cohort.outcome.group_names,
    )


def marked(estimate: Estimate, *, seen: Collection[str] = (), is_confounded: bool) -> Estimate:
    """`seen` are the samples of the predicted cohort that helped to choose the panel or to train its model."""
    is_optimistic = estimate.is_optimistic
    if estimate.predictions is not None and seen:
        rows = np.unique(estimate.predictions.sample, return_index=True)[1]
        is_optimistic |= any(sample in seen for sample in estimate.predictions.sample_id[rows].tolist())
    return replace(estimate, is_optimistic=is_optimistic, is_confounded=is_confounded)
