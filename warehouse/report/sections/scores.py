"""Each panel's score under each protocol."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from panelhouse.analysis.vocabulary import OwnClassifier, Protocol
from panelhouse.report import canvas, outcome_words
from panelhouse.report import wording as say
from panelhouse.report.canvas import dot, plain
from panelhouse.report.exhibits import Cell, Chart, Column, Exhibit, Listing, Row, Rows, grouped, pages
from panelhouse.report.scope import Scope, confounded, in_order, these

_STYLES = {
    "optimistic": dot(canvas.VERMILION, is_hollow=True),
    "refitted in the cohort": dot(canvas.GREY, "D") | {"markersize": 3.5},
    Protocol.NESTED: dot(canvas.GREEN, "s"),
    "transferred": dot(canvas.BLUE),
    "range for a new cohort": dot(canvas.INK, "D"),
}
_METRIC = Column("Metric", lambda row: outcome_words.METRICS[row["metric"]], "key")
METRICS = [
    say.interval_column("AUC", "auc", "auc", ".3f", ".2f"),
    say.interval_column("Accuracy", "accuracy", "accuracy", ".1%", ".0%"),
    say.number_column("Sens.", "sensitivity", ".1%"),
    say.number_column("Spec.", "specificity", ".1%"),
]


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    def query(estimates: Rows, columns: str = "") -> str:
        return f"""select panel, cohort, protocol, alignment, classifier, is_corrected, auc, auc_low, auc_high,
  accuracy, accuracy_low, accuracy_high,{columns}
  {say.FLAGS}
from panel_protocols
where {these(estimates)}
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
            query([row for panel in panels for row in by_panel[panel]]),
            name=f"scores{ending}",
            alt=f"Dot plot of AUC and accuracy with intervals, by protocol, for {say.joined(panels)}.",
            draw=_forest,
            is_extra=page > 2,
        )
    featured = scope.featured()
    corrected = {(row["panel"], row["cohort"], row["protocol"]) for row in featured if row["is_corrected"]}

    def model(row: Row) -> Cell:
        if row["classifier"] == OwnClassifier.COVARIATES:
            return Cell(say.protocol(row), "covariates alone")
        if row["classifier"] == OwnClassifier.COMBINED:
            return Cell(say.protocol(row), "covariates and panel")
        is_variant = not row["is_corrected"] and (row["panel"], row["cohort"], row["protocol"]) in corrected
        return Cell(say.protocol(row), row["classifier"] + ", uncorrected" * is_variant)

    yield Listing(
        "Estimates",
        "With the classifier, and 95% intervals. PPV and NPV hold at each cohort's own share of cases; the false "
        "discovery and false omission rates are their complements.",
        query(featured, " balanced_accuracy, sensitivity, specificity, ppv, npv, fdr, false_omission_rate,"),
        columns=[
            say.COHORT,
            Column("Protocol", model, "text"),
            *METRICS,
            say.number_column("Balanced accuracy", "balanced_accuracy", ".1%"),
            say.number_column("PPV", "ppv", ".1%"),
            say.number_column("NPV", "npv", ".1%"),
            say.CAUTIONS,
        ],
        under="panel",
    )
    yield Listing(
        "What the panel adds to the covariates",
        "A logistic, Cox, linear or multinomial model of the covariates, as the outcome requires, without and with "
        "the panel's score, on the same unseen samples.",
        f"""select panel, cohort, protocol, covariates, covariates_only, combined, gain, ci_low, ci_high, p_value,
  metric, is_optimistic, is_stale
from added_value
where {these(scope.main(Protocol.NESTED, Protocol.TRANSFER, of_any_outcome=True))}
order by {in_order("panel", scope.names)}, cohort, protocol""",
        columns=[
            say.PANEL,
            say.COHORT,
            Column("Protocol", say.protocol, "key"),
            Column("Covariates", lambda row: say.joined(row["covariates"]), "text"),
            _METRIC,
            say.number_column("Alone", "covariates_only"),
            say.number_column("With the panel", "combined"),
            say.interval_column("Gain", "gain", "ci", ".2f"),
            Column("p", lambda row: say.p_value(row["p_value"])),
            say.CAUTIONS,
        ],
    )
    yield Listing(
        "The price of a small panel",
        "Nested, of the search's first markers and of a ridge regression on all features, with 95% intervals.",
        f"""select panel, size, is_all_features, metric, value, ci_low, ci_high, is_stale, {confounded("cohort")}
from size_curves
where {scope.of_panels}
order by {in_order("panel", scope.names)}, is_all_features, size""",
        columns=[
            Column("Markers", lambda row: f"all {row['size']:,}" if row["is_all_features"] else str(row["size"])),
            _METRIC,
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
    both[0].axvline(0.5, color=canvas.GREY, linewidth=0.7, linestyle="--")
    beside = both[0].get_yaxis_transform()
    edge = -(left - 0.07) / (both[0].get_position().width * canvas.WIDTH)
    for y, (label, row) in enumerate(lines):
        weight, indent = ("normal", 0.96) if row else ("bold", 1)
        both[0].text(edge * indent, y, label, transform=beside, va="center", weight=weight, size=7 if row else 7.5)
    return figure
