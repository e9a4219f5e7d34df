"""The headlines of transfers to several cohorts, and to a cohort of one class."""

from panelhouse.analysis.errors import joined
from panelhouse.analysis.estimates.next_cohort import NextCohortResult, Outlook, Verdict
from panelhouse.analysis.estimates.one_class import OneClassResult
from panelhouse.analysis.vocabulary import Metric
from panelhouse.telling.openings import SHIFTED
from panelhouse.telling.phrases import METRICS
from panelhouse.wording.estimates import trained_on, with_caution, with_interval
from panelhouse.wording.sentences import word

_VERDICTS = {
    Verdict.HOLDS: "The panel transfers",
    Verdict.ON_AVERAGE: "The panel transfers on average, but may fail in a new cohort",
    Verdict.NO_GAIN: "The panel is not shown to add to the covariates",
    Verdict.UNPROVEN: "The panel is not shown to transfer",
    Verdict.FAILS: "The panel does not transfer",
}
_LEAST_RATE = 0.5
"""Below it, most of one class is called wrongly."""


@word.register
def _next_cohort(note: NextCohortResult) -> str:
    cohorts = "left-out cohorts" if note.are_left_out else "cohorts"
    said = []
    if note.verdict is not None:
        main = note.outlooks[note.metric]
        said.append(
            f"{_VERDICTS[note.verdict]}: {METRICS[note.metric]} {with_interval(main.mean)} over {main.n_cohorts} "
            f"{cohorts}; in a new one, expect {main.low:.2f} to {main.high:.2f}."
        )
    if note.gain and note.verdict in (Verdict.HOLDS, Verdict.ON_AVERAGE, Verdict.NO_GAIN):
        said.append(f"Its mean gain over {joined(note.gain.covariates)} is {with_interval(note.gain.mean)}.")
    if Metric.CORRELATION in note.outlooks:
        said.append(f"The correlation is {with_interval(note.outlooks[Metric.CORRELATION].mean)}.")
    rates = [name for name in (Metric.SENSITIVITY, Metric.SPECIFICITY) if name in note.outlooks]
    calls = joined(_rate(name, note.outlooks[name]) for name in rates or [Metric.ACCURACY] if name in note.outlooks)
    if calls and not said:
        said.append(f"Over the {len(note.cohorts)} {cohorts}, {calls}.")
    elif calls and any(note.outlooks[name].low < _LEAST_RATE for name in rates):
        said.append(f"Its frozen threshold may not hold there: {calls}.")
    elif calls:
        said.append(f"With its frozen threshold, {calls}.")
    return with_caution(" ".join(said), note.is_optimistic)


@word.register
def _one_class(note: OneClassResult) -> str:
    origin = trained_on(note.train_cohort, note.left_out)
    group = "cases" if note.metric == Metric.SENSITIVITY else "controls"
    value, low, high = note.result
    said = f"{origin}: {note.metric} {value:.0%} (95% interval {low:.0%} to {high:.0%}). There are {group} only."
    said = with_caution(said, note.is_optimistic)
    if note.has_shifted:
        said += f" {SHIFTED}, so the threshold is uncalibrated and may fail the other class."
    return said


def _rate(name: str, found: Outlook) -> str:
    return f"{name} is {found.mean[0]:.0%} ({found.low:.0%} to {found.high:.0%} in a new one)"
