"""New samples through a locked model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from panelhouse.analysis.cohort import Bools, Cohort, Floats
from panelhouse.analysis.correction import Design, Term
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.locked.model import Levels, LockedModel, Rule
from panelhouse.analysis.locked.plausibility import implausible, require_same_logarithm, require_same_units
from panelhouse.analysis.pipeline.preprocessing import CORRECTED, Preprocessing
from panelhouse.analysis.pipeline.shift import Distribution, detect_shift
from panelhouse.analysis.scale import to_scale


@dataclass(frozen=True)
class Scored:
    """Per sample. `score` and `probability` are NaN where there is none. `messages` concern all samples."""

    score: Floats
    probability: Floats
    predicted_case: Bools
    notes: list[str]
    messages: list[str]


def score(model: LockedModel, samples: Cohort) -> Scored:
    """Score samples whose columns are the model's markers, on its scale. Their `is_case` is not read.

    A sample gets no score if it has no value at all, or if most of its values are implausible.
    """
    steps = _preprocessing(model)
    training = Distribution(
        **{name: np.array([getattr(m.training, name) for m in model.markers]) for name in Levels.model_fields}
    )
    _require_plausible_covariates(model, samples)
    corrected = steps.corrected(samples)
    if model.scale != "counts":
        otherwise = replace(samples, values=_on_other_scale(samples.values, model.scale))
        require_same_logarithm(samples.name, model.scale, training, corrected, steps.corrected(otherwise))
    require_same_units(samples.name, model, training, samples.values, corrected)

    rule, is_gap, is_far = model.classifier, np.isnan(samples.values), implausible(model, samples.values)
    is_scored = ~is_gap.all(axis=1) & (2 * is_far.sum(axis=1) <= (~is_gap).sum(axis=1))
    inputs = (steps.filled(corrected) - model.per_marker("centre")) * model.per_marker("factor")
    scores = np.where(is_scored, _decide(rule, inputs), np.nan)

    messages = [f"{note}." for note in steps.substitutions(samples)]
    if is_scored.any() and (shift := detect_shift(training, corrected[is_scored])).is_detected:
        messages.append(
            f"Levels have shifted since training ({', '.join(samples.feature_ids[shift.is_shifted])}), so the "
            "threshold is uncalibrated: trust the order of the scores, not the calls."
        )
    return Scored(
        scores,
        expit(scores) if rule.is_log_odds else np.full(len(scores), np.nan),
        scores >= rule.threshold if rule.is_tie_a_case else scores > rule.threshold,
        ["; ".join(_notes(model, samples, row, is_far[row], is_scored[row])) for row in range(len(scores))],
        messages,
    )


def _preprocessing(model: LockedModel) -> Preprocessing:
    design = Design(
        tuple(Term(name=term.covariate, **dict(term)) for term in model.terms),
        {covariate.name: covariate.levels for covariate in model.covariates if covariate.levels},
    )
    return Preprocessing(CORRECTED, model.per_marker("floor"), design, *map(model.per_marker, ("slopes", "fill")))


def _decide(rule: Rule, inputs: Floats) -> Floats:
    if rule.kind == "radial":
        distances = np.array([((inputs - vector) ** 2).sum(axis=1) for vector in rule.support_vectors])
        return rule.intercept + np.array(rule.dual_weights) @ np.exp(-rule.gamma * distances)
    if rule.kind == "linear":
        return rule.intercept + inputs @ np.array(rule.weights)
    damped = np.arcsinh(inputs)
    return rule.intercept + damped @ np.array(rule.weights) + np.abs(damped) @ np.array(rule.band_weights)


def _on_other_scale(values: Floats, scale: str) -> Floats:
    return to_scale(values.copy(), "log2", np.empty(0)) if scale == "none" else np.exp2(values)


def _require_plausible_covariates(model: LockedModel, samples: Cohort) -> None:
    for covariate in model.covariates:
        if covariate.levels or covariate.name not in samples.covariates:
            continue
        values, low, high = samples.covariates[covariate.name], covariate.minimum, covariate.maximum
        room = 3 * max(high - low, abs(low), abs(high))
        if low < high and (is_far := (values < low - room) | (values > high + room)).any():
            raise AnalysisError(
                f"{samples.name} gives {covariate.name} as {values[is_far][0]:g} for "
                f"{samples.sample_ids[is_far][0]}, and training had {low:g} to {high:g}. Give it in the same unit."
            )


def _notes(model: LockedModel, samples: Cohort, row: int, is_far: Bools, is_scored: bool) -> Iterator[str]:
    gaps, far = (", ".join(samples.feature_ids[which]) for which in (np.isnan(samples.values[row]), is_far))
    if not is_scored:
        yield f"not scored: {far} not on the model's scale" if far else "not scored: no marker has a value"
        return
    if gaps:
        yield f"imputed: {gaps}"
    if far:
        yield f"far outside the training range: {far}"
    for covariate in model.covariates:
        if covariate.name not in samples.covariates:
            yield f"no {covariate.name}"
        elif covariate.levels:
            if (level := samples.covariates[covariate.name][row]) not in covariate.levels:
                yield f"{covariate.name} '{level}' was not in training" if level else f"no {covariate.name}"
        elif np.isnan(number := samples.covariates[covariate.name][row]):
            yield f"no {covariate.name}"
        elif not covariate.minimum <= number <= covariate.maximum:
            yield f"{covariate.name} {number:g} is outside the training range"
