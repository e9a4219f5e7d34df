"""The sentences of scoring new samples."""

from panelhouse.analysis.correction import CovariateAbsent, CovariateUnknown
from panelhouse.analysis.locked import notes
from panelhouse.analysis.steps.normalise import NotNormalised
from panelhouse.analysis.vocabulary import ValueKind
from panelhouse.telling.openings import SHIFTED
from panelhouse.telling.phrases import first_few
from panelhouse.wording.sentences import word

_KINDS = {
    ValueKind.COUNTS: "read counts",
    ValueKind.PROPORTIONS: "proportions",
    ValueKind.LINEAR: "linear values",
    ValueKind.LOGARITHMS: "logarithms",
    ValueKind.OTHER: "values of another kind",
}


@word.register
def _absent(note: CovariateAbsent) -> str:
    return f"{note.covariate} is absent, so every sample takes its training mean"


@word.register
def _unknown(note: CovariateUnknown) -> str:
    fault = "is missing or has a level not seen in training" if note.has_levels else "is missing"
    return f"{note.covariate} {fault} in {note.n_unknown} of {note.n_samples} samples, which take its training mean"


@word.register
def _shifted(note: notes.LevelsShifted) -> str:
    order = "The order of the scores holds"
    if note.with_gaps:
        order += f" only among samples without gaps in {first_few(note.with_gaps)}, which are filled at training levels"
    calls = "calls and probabilities are withheld" if note.are_calls_withheld else "the calls cannot be trusted"
    return (
        f"{SHIFTED} ({first_few(note.markers)}), so the threshold is uncalibrated, and "
        f"{calls}. {order}. To get calls that hold, run 'panelhouse calibrate' on the model's "
        "file with a few known controls from this lab"
    )


@word.register
def _uncalibrated(note: notes.Uncalibrated) -> str:
    if not note.markers:
        return "uncalibrated: gaps shift the scores" if note.is_by_gaps else "uncalibrated: levels have shifted"
    return (
        f"{SHIFTED} ({first_few(note.markers)}). The scores can rank these samples, but their "
        "level is off, and any groups and probabilities are withheld. Train on samples of this lab too"
    )


@word.register
def _withheld(note: notes.CallWithheld) -> str:
    return "no call: gaps shift the scores" if note.is_by_gaps else "no call: levels have shifted; see calibrate"


@word.register
def _gaps_shift(note: notes.GapsShiftScores) -> str:
    cause = f"The share of gaps differs from training ({first_few(note.markers)}), and filling them shifts the scores"
    if not note.has_threshold:
        return (
            f"{cause}. So their level is off, and any groups and probabilities are withheld. "
            "Train on samples of this lab too, with 'select --with'"
        )
    return (
        f"{cause}. So the threshold is uncalibrated, and no call or probability can be trusted. "
        "Run 'panelhouse calibrate' on the model's file with ten or more known samples from this lab"
    )


@word.register
def _not_scored(note: notes.NotScored) -> str:
    if note.implausible:
        return f"not scored: {', '.join(note.implausible)} not on the model's scale"
    return "not scored: no marker has a value"


@word.register
def _imputed(note: notes.Imputed) -> str:
    return f"imputed: {', '.join(note.markers)}"


@word.register
def _far(note: notes.FarOutside) -> str:
    return f"far outside the training range: {', '.join(note.markers)}"


@word.register
def _lacks(note: notes.LacksCovariate) -> str:
    return f"{note.covariate} '{note.level}' was not in training" if note.level else f"no {note.covariate}"


@word.register
def _outside(note: notes.CovariateOutside) -> str:
    return f"{note.covariate} {note.value:g} is outside the training range"


@word.register
def _not_normalised(note: NotNormalised) -> str:
    return (
        f"{note.n_samples:,} of the samples have too few of the training assay's features to be normalised, and are "
        "scored as if loaded like the average training sample. Give the whole assay if you have it"
    )


@word.register
def _other_kind(note: notes.OtherKind) -> str:
    return (
        f"The file's values look like {_KINDS[note.value_kind]} and the model was trained on {_KINDS[note.trained_on]}"
        f", so they were read with --scale {note.value_kind.scale}"
    )


@word.register
def _may_be_logarithms(note: notes.MayBeLogarithms) -> str:
    return (
        "Warning: the markers lie below both training classes, and would fit if the file held their logarithms. "
        "If it does, the scores are wrong: give the values in the form of the training data"
    )
