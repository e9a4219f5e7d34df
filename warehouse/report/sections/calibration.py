"""Calibration, worked out from the stored predictions of the nested and transferred estimates."""

from collections.abc import Iterator
from functools import partial

from panelhouse.analysis.metrics import calibration
from panelhouse.analysis.metrics.several_classes import against_the_rest
from panelhouse.analysis.vocabulary import OutcomeKind
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Column, Exhibit, Listing, Row, Rows, grouped
from panelhouse.report.predictions import appraised, as_predictions, classes_of, predictions_query, ranged
from panelhouse.report.scope import Scope

TITLE = "Calibration"

_OF_PROBABILITIES = (
    "A slope below 1 means that the probabilities are too extreme; groups that do not overlap have none. An intercept "
    "above 0 means that they are too low on average, as where the outcome is commoner than in training. Chance is the "
    "Brier score of giving everyone the same probability."
)
_CAPTIONS = {
    OutcomeKind.TWO_CLASSES: _OF_PROBABILITIES,
    OutcomeKind.TIME_TO_EVENT: f"Of the risk of an event by the horizon, weighted for censoring. {_OF_PROBABILITIES}",
    OutcomeKind.NUMBER: "A slope below 1 means that the predictions are too extreme. The intercept is the mean of "
    "observed minus predicted.",
    OutcomeKind.SEVERAL_CLASSES: f"Of each class against the rest. {_OF_PROBABILITIES}",
}


def calibrated(scope: Scope) -> Rows:
    """Two classes need a classifier that gives probabilities, and samples of both."""
    estimates = appraised(scope)
    return [row for row in estimates if row["outcome"] != OutcomeKind.TWO_CLASSES or row["brier_score"] is not None]


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    for kind, estimates in grouped(calibrated(scope), "outcome").items():
        yield Listing(
            TITLE if kind == OutcomeKind.TWO_CLASSES else f"{TITLE} of {kind}",
            f"With 95% intervals, which take the models as given. {_CAPTIONS[kind]} The query gives the predictions "
            "that these are worked out from.",
            predictions_query(estimates),
            columns=[
                say.COHORT,
                Column("Protocol", say.protocol, "key"),
                say.text_column("Class", "class_name"),
                say.interval_column("Slope", "slope", "slope", ".2f"),
                say.interval_column("Intercept", "intercept", "intercept", "" if kind == OutcomeKind.NUMBER else ".2f"),
                say.interval_column("Brier score", "brier", "brier", ".3f"),
                say.number_column("Chance", "brier_of_chance", ".3f"),
                say.CAUTIONS,
            ],
            work_out=partial(_lines, scope, estimates),
            under="panel",
        )


def _lines(scope: Scope, estimates: Rows) -> Rows:
    return [
        estimate
        | {"class_name": name, "brier_of_chance": found.brier_of_chance}
        | ranged("slope", found.slope)
        | ranged("intercept", found.intercept)
        | ranged("brier", found.brier_score)
        for estimate in estimates
        for name, found in _summaries(scope, estimate).items()
        if found
    ]


def _summaries(scope: Scope, estimate: Row) -> dict[str | None, calibration.CalibrationSummary | None]:
    """By class, where there are several."""
    predictions = as_predictions(scope.columns(predictions_query([estimate])))
    match estimate["outcome"]:
        case OutcomeKind.TWO_CLASSES:
            return {None: calibration.of_probabilities(predictions)}
        case OutcomeKind.TIME_TO_EVENT:
            return {None: calibration.of_risks(predictions, estimate["horizon"])}
        case OutcomeKind.NUMBER:
            return {None: calibration.of_numbers(predictions)}
    each_class = against_the_rest(predictions, classes_of(scope, estimate))
    return {name: calibration.of_probabilities(own) for name, own in each_class}
