"""The estimates and figures of a time to an event, a number or several classes."""

from collections.abc import Iterator
from functools import partial

from panelhouse.analysis.vocabulary import Metric, OutcomeKind, Protocol
from panelhouse.report import outcome_figures as draw
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Cell, Chart, Column, Exhibit, Listing, Row, Rows, grouped
from panelhouse.report.scope import Scope, spread, these

BY_CLASS = "Each class against the rest"
CLASS_CURVES = "ROC curves by class"

_MOST_FIGURES = 6
_SHOWN = {
    OutcomeKind.TIME_TO_EVENT: (Metric.C_INDEX, Metric.AUC, Metric.HAZARD_RATIO),
    OutcomeKind.NUMBER: (Metric.R2, Metric.MAE, Metric.CORRELATION),
    OutcomeKind.SEVERAL_CLASSES: (Metric.AUC, Metric.BALANCED_ACCURACY),
}
_CAPTIONS = {
    OutcomeKind.TIME_TO_EVENT: "A C index of 0.5 is chance. The AUC is of an event by the horizon.",
    OutcomeKind.NUMBER: "R squared is against the training mean, so 0 is chance.",
    OutcomeKind.SEVERAL_CLASSES: "The AUC is the mean of each class against the rest, so 0.5 is chance.",
}


def tables(scope: Scope) -> Iterator[Exhibit]:
    for kind, estimates in grouped(scope.every_estimate, "outcome").items():
        if kind in _SHOWN:
            yield _estimates(kind, estimates)
    yield _by_class(_main(scope))


def figures(scope: Scope) -> Iterator[Exhibit]:
    for kind, estimates in grouped(_main(scope), "outcome").items():
        for index, estimate in enumerate(estimates):
            yield _FIGURES[kind](scope, estimate, index >= _MOST_FIGURES)


def _main(scope: Scope) -> Rows:
    main = scope.main_or_refit([Protocol.NESTED, Protocol.TRANSFER], [Protocol.KFOLD], of_any_outcome=True)
    return [row for row in main if row["outcome"] in _SHOWN]


def _estimates(kind: OutcomeKind, estimates: Rows) -> Listing:
    metrics = [say.metric_column(name) for name in _SHOWN[kind]]
    if kind == OutcomeKind.TIME_TO_EVENT:
        metrics += [say.number_column("Horizon", "horizon", "g"), say.number_column("Events", "n_cases", ",")]
    return Listing(
        f"Estimates of {kind}",
        f"With 95% intervals, or for the next cohort the range to expect there. {_CAPTIONS[kind]}",
        f"""select panel, cohort, stratum, protocol, classifier, is_corrected, n_samples, n_cases, horizon,
  {spread(_SHOWN[kind])},
  {say.FLAGS}, run_id, estimate_id
from metrics join (select run_id, estimate_id, n_samples, n_cases, horizon from estimates) using (run_id, estimate_id)
where {these(estimates)}
group by all
order by panel, run_id, estimate_id""",
        columns=[
            Column("Cohort", lambda row: Cell(row["cohort"], row["stratum"] or ""), "text"),
            say.model_column(estimates),
            say.number_column("Samples", "n_samples", ","),
            *metrics,
            say.CAUTIONS,
        ],
        under="panel",
    )


def _by_class(estimates: Rows) -> Listing:
    names = Metric.AUC, Metric.SENSITIVITY, Metric.SPECIFICITY
    return Listing(
        BY_CLASS,
        "With 95% intervals.",
        f"""select panel, cohort, protocol, class_name,
  {spread(names)},
  {say.FLAGS}
from class_metrics
where {these(estimates)}
group by all
order by panel, cohort, protocol, class_name""",
        columns=[
            say.COHORT,
            Column("Protocol", say.protocol, "key"),
            say.text_column("Class", "class_name"),
            *map(say.metric_column, names),
            say.CAUTIONS,
        ],
        under="panel",
    )


def _target(estimate: Row) -> str:
    return f"{estimate['panel']} on {estimate['cohort']}, {say.protocol(estimate)}"


def _name(figure: str, estimate: Row) -> str:
    return ":".join([figure, estimate["panel"], estimate["cohort"], estimate["protocol"]])


def _survival(scope: Scope, estimate: Row, is_extra: bool) -> Chart:
    return Chart(
        f"Kaplan-Meier curves of {_target(estimate)}",
        "The groups are cut at the thirds of each model's training scores, and have 95% bands. On the right is each "
        f"group's predicted and observed risk by time {estimate['horizon']:g}. Both are of the first repeat.",
        f"""select risk_group, time, survival, ci_low, ci_high, n_at_risk, null as predicted, null as observed,
  {say.FLAGS}
from survival_curves where {these([estimate])}
union all
select null, null, null, ci_low, ci_high, null, predicted, observed, {say.FLAGS}
from calibration_points where {these([estimate])}
order by risk_group, time, predicted""",
        name=_name("survival", estimate),
        alt=f"The share without the event over time in three risk groups of {_target(estimate)}, with numbers at risk.",
        draw=partial(draw.survival, scope.key_of(estimate["cohort"], "time_key", "Time")),
        is_extra=is_extra,
    )


def _numbers(scope: Scope, estimate: Row, is_extra: bool) -> Chart:
    return Chart(
        f"Predicted against observed for {_target(estimate)}",
        "Each point is a sample, with its mean prediction over the repeats. On the dashed line they agree.",
        f"""select sample_id, outcome_value, avg(score) as predicted, {say.FLAGS}
from predictions where {these([estimate])}
group by all order by sample_id""",
        name=_name("predicted", estimate),
        alt=f"Scatter plot of the predicted against the observed number for {_target(estimate)}.",
        draw=partial(draw.numbers, scope.key_of(estimate["cohort"], "label_key", "number")),
        is_extra=is_extra,
    )


def _classes(scope: Scope, estimate: Row, is_extra: bool) -> Chart:
    return Chart(
        f"{CLASS_CURVES} of {_target(estimate)}",
        "Each class against the rest. In the confusion matrix, fractions are means over repeats.",
        f"""select class_name, false_positive_rate as x, true_positive_rate as y, null as predicted_class,
  null as n_samples, {say.FLAGS}
from class_roc_points where {these([estimate])}
union all
select class_name, null, null, predicted_class, n_samples, {say.FLAGS}
from class_confusions where {these([estimate])}
order by class_name, predicted_class, x, y""",
        name=_name("classes", estimate),
        alt=f"An ROC curve for each class, and the confusion matrix, of {_target(estimate)}.",
        draw=draw.classes,
        is_extra=is_extra,
    )


_FIGURES = {OutcomeKind.TIME_TO_EVENT: _survival, OutcomeKind.NUMBER: _numbers, OutcomeKind.SEVERAL_CLASSES: _classes}
