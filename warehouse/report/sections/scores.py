"""Each panel's score under each protocol."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from panelhouse.analysis.vocabulary import Metric, Protocol
from panelhouse.report import canvas, colours, outcome_words
from panelhouse.report import wording as say
from panelhouse.report.canvas import dot, plain
from panelhouse.report.exhibits import Chart, Column, Exhibit, Listing, Row, Rows, grouped, pages
from panelhouse.report.scope import Scope, confounded, in_order, spread, these

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLES = {
    "optimistic": dot(colours.VERMILION, is_hollow=True),
    "refitted in the cohort": dot(colours.GREY, "D") | {"markersize": 3.5},
    Protocol.NESTED: dot(colours.GREEN, "s"),
    "transferred": dot(colours.BLUE),
    "range for a new cohort": dot(colours.INK, "D"),
}
_METRIC = Column("Metric", lambda row: outcome_words.METRICS[row["metric"]], "text")
_OF_CALLS = (Metric.SENSITIVITY, Metric.SPECIFICITY, Metric.PPV, Metric.NPV, Metric.ACCURACY, Metric.BALANCED_ACCURACY)
_PLOTTED = (Metric.AUC, Metric.ACCURACY)


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    def query(estimates: Rows, metrics: Sequence[Metric]) -> str:
        return f"""from (
  select panel, cohort, protocol, alignment, classifier, is_corrected,
  {spread(metrics)},
  {say.FLAGS}, run_id, estimate_id
  from metrics
  where {these(estimates)}
  group by all
)
order by {in_order("panel", (row["panel"] for row in estimates))},
  {in_order("cohort", [*scope.cohorts, *(row["cohort"] for row in estimates)])},
  {in_order("protocol", say.PROTOCOLS)}, run_id, estimate_id"""

    by_panel = grouped(scope.main(*say.PROTOCOLS), "panel")
    per_figure = max(1, 44 // (1 + max(map(len, by_panel.values()), default=0)))
    for page, ending, panels in pages(list(by_panel), per_figure):
        yield Chart(
            "Search against nested against transferred scores",
            "Each panel's own classifier where it was run, with 95% intervals. The dashed line is chance. "
            "Leave-one-out gives no AUC, since pooling its scores biases it.",
            query([row for panel in panels for row in by_panel[panel]], _PLOTTED),
            name=f"scores{ending}",
            alt=f"Dot plot of AUC and accuracy with intervals, by protocol, for {say.joined(panels)}.",
            draw=_forest,
            is_extra=page > 2,
        )
    featured = scope.featured()
    yield Listing(
        "Estimates",
        "With the classifier, and 95% intervals or for the next cohort the range to expect there. PPV and NPV hold at "
        "each cohort's own share of cases; the false discovery and false omission rates are their complements.",
        query(featured, (Metric.AUC, *_OF_CALLS)),
        columns=[
            say.COHORT,
            say.model_column(featured),
            *map(say.metric_column, (Metric.AUC, *_OF_CALLS)),
            say.CAUTIONS,
        ],
        arrange=lambda rows: list(map(_without_empty_predictive_values, rows)),
        under="panel",
    )
    yield Listing(
        "What the panel adds to the covariates",
        "A logistic, Cox, linear or multinomial model of the covariates, as the outcome requires, without and with "
        "the panel's score, on the same unseen samples, with 95% intervals.",
        f"""with limits as (
  select run_id, cohort, protocol, classifier, metric, ci_low, ci_high from metrics where stratum is null
)
select panel, cohort, protocol, covariates, metric, covariates_only, alone.ci_low as alone_low,
  alone.ci_high as alone_high, combined, together.ci_low as combined_low, together.ci_high as combined_high,
  gain, added_value.ci_low, added_value.ci_high, p_value, is_optimistic, is_confounded, is_stale
from added_value
left join (from limits where classifier = 'covariates') as alone using (run_id, cohort, protocol, metric)
left join (from limits where classifier = 'combined') as together using (run_id, cohort, protocol, metric)
where {these(scope.main(Protocol.NESTED, Protocol.TRANSFER, of_any_outcome=True))}
order by {in_order("panel", scope.names)}, protocol, cohort""",
        columns=[
            say.COHORT,
            Column("Protocol", say.protocol, "text"),
            Column("Covariates", lambda row: say.joined(row["covariates"]), "text"),
            _METRIC,
            say.interval_column("Alone", "covariates_only", "alone", ".2f"),
            say.interval_column("With the panel", "combined", "combined", ".2f"),
            say.interval_column("Gain", "gain", "ci", ".2f"),
            say.p_column("p", "p_value"),
            say.CAUTIONS,
        ],
        under="panel",
    )
    yield Listing(
        "The price of a small panel",
        "Nested, of the search's first markers and of a ridge regression on all features, with 95% intervals.",
        f"""select panel, size, is_all_features, metric, value, ci_low, ci_high, is_stale, {confounded("cohort")}
from size_curves
where {scope.of_panels} and (size <= 5 or size % 5 = 0 or is_all_features)
order by {in_order("panel", scope.names)}, is_all_features, size""",
        columns=[
            Column("Markers", _size, "text"),
            replace(_METRIC, kind="key"),
            say.interval_column("Value", "value", "ci", ".2f"),
            say.CAUTIONS,
        ],
        under="panel",
    )
    yield Listing(
        "Operating points",
        "Sensitivity at a fixed specificity, and predictive values at a stated prevalence, with 95% intervals.",
        f"""select panel, cohort, protocol, metric, specificity, prevalence, value, ci_low, ci_high,
  {say.FLAGS}
from operating_points
where {these(scope.main(Protocol.NESTED, Protocol.TRANSFER))}
order by {in_order("panel", scope.names)}, cohort, protocol, metric desc""",
        columns=[
            say.PANEL,
            say.COHORT,
            Column("Protocol", say.protocol, "key"),
            Column("Measure", _operating_point, "text"),
            say.interval_column("Value", "value", "ci", ".0%"),
            say.CAUTIONS,
        ],
    )
    yield Listing(
        "Other diagnoses",
        "How often a panel calls a case among samples that are neither case nor control, with 95% intervals.",
        f"""select panel, cohort, others.classifier, diagnosis, n_samples, share_positive, ci_low, ci_high,
  is_uncalibrated, is_stale, {confounded("cohort")}
from other_diagnoses as others semi join panels using (panel, classifier)
where {scope.of_results}
order by {in_order("panel", scope.names)}, cohort, diagnosis""",
        columns=[
            say.PANEL,
            say.COHORT,
            say.text_column("Diagnosis", "diagnosis"),
            say.number_column("Samples", "n_samples", ","),
            say.interval_column("Called a case", "share_positive", "ci", ".0%"),
            say.CAUTIONS,
        ],
    )


def _without_empty_predictive_values(row: Row) -> Row:
    """In a cohort of one class they are 0 and 1, whatever the panel does."""
    has_both = row["sensitivity"] is not None and row["specificity"] is not None
    return row if has_both else row | {name: None for name in row if name.startswith((Metric.PPV, Metric.NPV))}


def _size(row: Row) -> str:
    return f"all {row['size']:,}" if row["is_all_features"] else str(row["size"])


def _operating_point(row: Row) -> str:
    if row["prevalence"] is None:
        return f"sensitivity at {row['specificity'] * 100:g}% specificity"
    return f"{row['metric'].upper()} at {row['prevalence'] * 100:g}% prevalence"


def _kind(row: Row) -> str:
    if row["is_optimistic"]:
        return "optimistic"
    if row["protocol"] == Protocol.NEXT_COHORT:
        return "range for a new cohort"
    if Protocol(row["protocol"]).is_frozen:
        return "transferred"
    return "nested" if row["protocol"] == Protocol.NESTED else "refitted in the cohort"


def _forest(rows: Rows) -> Figure:
    lines: list[tuple[str, Row | None]] = []
    for panel, own in grouped(rows, "panel").items():
        lines.append((plain(panel, 48), None))
        lines += [(say.marked(f"{plain(row['cohort'], 36)}, {say.protocol(row)}", row), row) for row in own]
    labels = [label for label, _ in lines]
    key = {kind: style for kind, style in _STYLES.items() if kind in map(_kind, rows)}
    left = canvas.room_for(labels) + 0.1
    figure, both = canvas.sheet(rows, 2, height=0.155 * len(lines) + 0.1, left=left, gap=0.3, below=0.3, key=key)
    for axes, metric, title in zip(both, ("auc", "accuracy"), ("AUC", "Accuracy"), strict=True):
        canvas.name_rows(axes, labels, is_named=False)
        least = min(
            (row[name] for row in rows for name in (metric, f"{metric}_low") if row[name] is not None), default=0
        )
        axes.set_xlim(max(0, min(0.45, least - 0.03)), 1)
        axes.set_title(title)
        for y, (_, row) in enumerate(lines):
            if row:
                ends = row[f"{metric}_low"], row[f"{metric}_high"]
                canvas.point_range(axes, y, row[metric], *ends, **_STYLES[_kind(row)])
    both[0].axvline(0.5, **canvas.GUIDE)
    beside = both[0].get_yaxis_transform()
    edge = -(left - 0.07) / (both[0].get_position().width * canvas.WIDTH)
    for y, (label, row) in enumerate(lines):
        weight, indent = ("normal", 0.96) if row else ("bold", 1)
        both[0].text(edge * indent, y, label, transform=beside, va="center", weight=weight, size=7 if row else 7.5)
    return figure
