"""The sentences of selections and estimates."""

from math import isnan

from panelhouse.analysis.errors import joined
from panelhouse.analysis.estimates import notes
from panelhouse.analysis.estimates.other_outcomes import HorizonOutside, OutcomesApart, OutcomeTransferResult
from panelhouse.analysis.methods.abk import FeatureSetSolved, LargestAlphaTakesMany
from panelhouse.analysis.vocabulary import Metric
from panelhouse.telling.chance import lifts_above_chance, may_be_chance
from panelhouse.telling.openings import INSEPARABLE, OPTIMISTIC, SHIFTED
from panelhouse.telling.phrases import METRICS, first_few
from panelhouse.wording.sentences import word

_NOT_SHOWN = "not shown to be better than chance"
_SIZES_NAMED = 6
_FURTHER = {
    Metric.AUC: "AUC {value:.2f} at time {horizon:g}",
    Metric.HAZARD_RATIO: "hazard ratio {value:.2f} per standard deviation of the score",
    Metric.MAE: "mean absolute error {value:.3g}",
    Metric.CORRELATION: "correlation {value:z.2f}",
    Metric.BALANCED_ACCURACY: "balanced accuracy {value:.0%}",
}


def _further(values: dict[str, float], horizon: float | None) -> str:
    return ", ".join(_FURTHER[Metric(name)].format(value=value, horizon=horizon) for name, value in values.items())


def with_interval(ranged: notes.Ranged, digits: int = 2) -> str:
    value, low, high = ranged
    return f"{value:z.{digits}f} (95% interval {low:z.{digits}f} to {high:z.{digits}f})"


def trained_on(cohort: str, left_out: str | None) -> str:
    return f"Trained on {cohort}" if left_out is None else f"Leaving out {left_out}"


def with_caution(sentence: str, is_optimistic: bool) -> str:
    caution = f"This {OPTIMISTIC} some of these samples helped to choose or train a panel."
    return f"{sentence} {caution}" if is_optimistic else sentence


@word.register
def _confounded(note: notes.Confounded) -> str:
    return (
        f"{note.cohort} {INSEPARABLE} its covariates: {joined(note.covariates)} alone "
        f"can predict the label, with {METRICS[note.metric]} {note.value:.2f}."
    )


@word.register
def _technically_confounded(note: notes.TechnicallyConfounded) -> str:
    return (
        f"{note.cohort} {INSEPARABLE} {joined(note.covariates)}, which the label follows "
        f"({note.measure} {note.value:.2f})."
    )


@word.register
def _nested(note: notes.NestedResult) -> str:
    metric = METRICS[note.metric]
    is_beyond_covariates = note.gain and note.gain.is_shown
    if isinstance(note.confounded, notes.TechnicallyConfounded) or (note.confounded and not is_beyond_covariates):
        return (
            f"{word(note.confounded)} The nested {metric} ({note.result[0]:.2f}) is no evidence for or against the "
            "panel; that takes a matched cohort."
        )
    headline = f"Nested {metric} {with_interval(note.result)}"
    if not note.beats_chance:
        headline += f": {_NOT_SHOWN}"
    elif note.others:
        headline += f", {_further(note.others, note.horizon)}"
    elif not isnan(note.balanced_accuracy):
        headline += f", balanced accuracy {note.balanced_accuracy:.0%}"
    if note.gain and (note.beats_chance or _lifts_above_chance(note.gain)):
        headline += f". {word(note.gain).removesuffix('.')}"
    if note.uncorrected is not None:
        headline += f". Without correction it is {note.uncorrected:.2f}, but that may be owed to the covariates"
    return f"{headline}."


@word.register
def _gain(note: notes.Gain) -> str:
    gain, low, high = note.gain
    alone = f"{joined(note.covariates)} alone ({METRICS[note.metric]} {note.alone:.2f})"
    interval = f"95% interval {low:z.2f} to {high:z.2f}; p = {note.p_value:.2g}"
    if note.is_shown:
        return f"The panel adds {gain:.2f} to {alone}: {interval}."
    return f"The panel is not shown to add to {alone}: the gain is {gain:z.2f} ({interval})."


@word.register
def _price(note: notes.PriceOfSize) -> str:
    of_all = f"a ridge regression on all {note.n_features:,} features reaches {note.of_all:.2f}"
    if not note.sizes:
        return f"For comparison, {of_all}."
    points = [f"{size}: {value:.2f}" for size, value in zip(note.sizes, note.values, strict=True)]
    by_size = ", ".join(points[:-1][: _SIZES_NAMED - 1] + points[-1:])
    return f"Nested {METRICS[note.metric]} by number of markers, {by_size}; {of_all}."


@word.register
def _stability(note: notes.ChoiceStability) -> str:
    return f"Stability of the choice across folds: {note.index:.2f} (1 is identical)."


@word.register
def _without_panel(note: notes.FoldsWithoutPanel) -> str:
    return f"{note.n_empty} of {note.n_folds} folds found no panel and predicted their training average"


@word.register
def _set_aside(note: notes.FeaturesSetAside) -> str:
    return f"{note.n_features:,} features were set aside; set_aside_features says why."


@word.register
def _transfer(note: notes.TransferResult) -> str:
    origin = trained_on(note.train_cohort, note.left_out)
    is_balanced = not isnan(note.balanced_accuracy)
    calls = f"balanced accuracy {note.balanced_accuracy:.0%}" if is_balanced else f"accuracy {note.accuracy:.0%}"
    beats_chance = not may_be_chance(Metric.AUC, note.auc[1])
    said = [f"{origin}: AUC {with_interval(note.auc)}; {calls if beats_chance else _NOT_SHOWN}."]
    if note.gain and (beats_chance or _lifts_above_chance(note.gain)):
        said.append(word(note.gain))
    if note.aligned_accuracy:
        accuracy, low, high = note.aligned_accuracy
        said.append(f"Calibrated on the reference samples, accuracy is {accuracy:.0%} ({low:.0%} to {high:.0%}).")
    said = [with_caution(" ".join(said), note.is_optimistic)]
    if note.shifted is not None:
        moved = first_few(note.shifted) or "the panel as a whole"
        remedy = ": 'panelhouse calibrate' sets it for a new lab" if beats_chance else ""
        said.append(f"{SHIFTED} ({moved}), so the frozen threshold is uncalibrated{remedy}.")
        if note.with_gaps:
            gaps = first_few(note.with_gaps)
            said.append(f"Gaps in {gaps} are filled at training levels, so the shift affects the AUC too.")
    return " ".join(said)


def _lifts_above_chance(gain: notes.Gain) -> bool:
    return lifts_above_chance(gain.metric, gain.alone, gain.gain[1])


@word.register
def _outcome_transfer(note: OutcomeTransferResult) -> str:
    origin = trained_on(note.train_cohort, note.left_out)
    # Other levels alone can sink R squared, while the order holds.
    is_excused = note.metric == Metric.R2 and note.has_shifted
    beats_chance = is_excused or not may_be_chance(note.metric, note.result[1])
    further = _further(note.others, note.horizon) if beats_chance else _NOT_SHOWN
    measured = "; ".join(filter(None, [f"{METRICS[note.metric]} {with_interval(note.result)}", further]))
    said = [f"{origin}: {measured}."]
    if note.gain and (beats_chance or _lifts_above_chance(note.gain)):
        said.append(word(note.gain))
    said = [with_caution(" ".join(said), note.is_optimistic)]
    if note.has_shifted:
        said.append(f"{SHIFTED}, so the predictions are uncalibrated; their order may hold.")
    return " ".join(said)


@word.register
def _outcomes_apart(note: OutcomesApart) -> str:
    return (
        f"the outcome's median is {note.median:.4g} in {note.cohort} and {note.train_median:.4g} in "
        f"{note.train_cohort}. If their units differ, only the order of the predictions holds: give both in one unit"
    )


@word.register
def _horizon_outside(note: HorizonOutside) -> str:
    return f"{note.cohort} has no AUC at time {note.horizon:g}, which needs events by then and samples that outlive it"


@word.register
def _corrected_apart(note: notes.CorrectedApart) -> str:
    return "each cohort was corrected by itself"


@word.register
def _from_references(note: notes.LevelsFromReferences) -> str:
    return f"levels were set on {note.n_samples} reference samples"


@word.register
def _without_labels(note: notes.LevelsWithoutLabels) -> str:
    source = "an estimated" if note.is_estimated else "the given"
    return f"for transfer_aligned, levels were aligned without labels, at {source} {note.case_share:.0%} cases"


@word.register
def _aside(note: notes.Aside) -> str:
    return f"Note: {word(note.note)}." if note.is_labelled else f"{word(note.note)}."


@word.register
def _skipped(note: notes.Skipped) -> str:
    return note.reason if note.stratum is None else f"Skipped the stratum {note.stratum}: {note.reason}"


@word.register
def _permutations(note: notes.PermutationResult) -> str:
    said = f"Permutation test: p = {note.p_value:.3g} after {note.n_shuffles} shuffles."
    return f"{said} In a confounded cohort it can be too small." if note.is_confounded else said


@word.register
def _pool_rank(note: notes.PoolRank) -> str:
    return f"The pool ranks {note.rank} of {note.n_pools} beside random pools of its size."


@word.register
def _solved(note: FeatureSetSolved) -> str:
    return (
        f"{note.n_discretised:,} features survive discretisation, and {note.n_conflicts} samples conflict. "
        f"{note.summary[0].upper()}{note.summary[1:]}."
    )


@word.register
def _many(note: LargestAlphaTakesMany) -> str:
    return "The largest alpha takes many markers. For a small panel, give --max-size or --alpha 1."
