"""What was measured on the predictions, and how its intervals were made."""

from collections.abc import Iterator
from functools import partial

from panelhouse.analysis.vocabulary import OutcomeKind, Protocol
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Column, Exhibit, Listing, Passage, Rows, grouped
from panelhouse.report.outcome_words import METRICS
from panelhouse.report.scope import Scope, these
from panelhouse.report.sections.calibration import calibrated

INTERVALS = "Intervals"

_MEASURES: dict[str, str] = {
    OutcomeKind.TWO_CLASSES: "Discrimination of two classes was measured by the area under the ROC curve (AUC), "
    "averaged over any folds, and calls by their sensitivity, specificity, predictive values and accuracy. Net benefit "
    "followed Vickers and Elkin (2006).",
    OutcomeKind.TIME_TO_EVENT: "The C index (Harrell et al. 1982) and the AUC at the horizon (Uno et al. 2007) "
    "compared samples that one model had predicted. The hazard ratio was for one standard deviation of the score, with "
    "ties as in Efron (1977). Each risk group's curve was that of Kaplan and Meier (1958), with log-log limits.",
    OutcomeKind.NUMBER: "Predicted numbers were judged by R squared against each model's training mean, the mean "
    "absolute error and Pearson's correlation.",
    OutcomeKind.SEVERAL_CLASSES: "With several classes, the AUC was the mean of each class against the rest, and the "
    "balanced accuracy the mean of their sensitivities.",
}
_CALIBRATIONS: dict[str, str] = {
    OutcomeKind.TWO_CLASSES: "Calibration was measured by logistic regression on the predicted log odds (Cox 1958) "
    "and by the Brier score (Brier 1950), with sandwich errors.",
    OutcomeKind.TIME_TO_EVENT: "The calibration of the risk by the horizon was measured by logistic regression on its "
    "log odds (Cox 1958) and by the Brier score, both weighted for censoring (Graf et al. 1999), with sandwich errors.",
    OutcomeKind.NUMBER: "Their calibration was measured by least squares of the observed on the predicted number, with "
    "sandwich errors.",
    OutcomeKind.SEVERAL_CLASSES: "Each class's calibration was measured by logistic regression on its predicted log "
    "odds (Cox 1958) and by the Brier score (Brier 1950), with sandwich errors.",
}
_INTERVALS = {
    "DeLong": "the method of DeLong et al. (1988) for a frozen model's AUC",
    "Newcombe": "the score method of Newcombe (2006) for an AUC",
    "Clopper": "Clopper and Pearson (1934) for a frozen model's proportions",
    "Wilson": "Wilson (1927) for resampled proportions",
    "MOVER of the": "the classes' own limits (Newcombe 2006), combined as by Zou and Donner (2008), for their means",
    "MOVER of Clopper": "Zou and Donner (2008) for balanced accuracy",
    "MOVER of Wilson": "Zou and Donner (2008) for balanced accuracy",
    "Likelihood ratio": "Donner and Zou (2012) for predictive values at a stated prevalence",
    "Jackknife score": "a score interval with the jackknife's variance for concordance",
    "Wald": "Wald's method for a hazard ratio",
    "Jackknife,": "the jackknife for R squared and the mean absolute error",
    "Delta": "the delta method for R squared and the mean absolute error",
    "Fisher's z": "Fisher's z for a correlation",
}
_RESAMPLED = (Protocol.NESTED, Protocol.KFOLD)
_WIDENED = (
    "Under resampling their variance was multiplied by up to 2, and by up to 4 for a nested estimate's upper limit, "
    "since each subject also helps to train the models."
)


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    main = scope.main(*say.PROTOCOLS, of_any_outcome=True)
    yield Passage(
        "Measures of performance",
        "",
        f"""select ci_method from metrics where ci_low is not null and {these(main)}
union select ci_method from operating_points where {these(main)}
order by ci_method""",
        template="paragraphs",
        arrange=partial(_paragraphs, main, calibrated(scope)),
    )


def tables(scope: Scope) -> Iterator[Exhibit]:
    main = scope.main(*say.PROTOCOLS, of_any_outcome=True)
    yield Listing(
        INTERVALS,
        "The method behind each 95% interval.",
        f"""select protocol, ci_method, list(distinct metric order by metric) as metrics
from metrics
where ci_low is not null and {these(main)}
group by all
order by all""",
        columns=[
            Column("Protocol", say.protocol, "key"),
            say.text_column("Method", "ci_method"),
            Column(
                "Metrics", lambda row: "; ".join(METRICS[name] for name in row["metrics"] if name in METRICS), "wide"
            ),
        ],
    )
    yield Listing(
        "Notes on the estimates",
        "What was substituted or left out.",
        f"""select cohort, note, string_agg(distinct panel, ', ' order by panel) as panels
from estimates, unnest(notes) as each (note)
where {these(main)}
group by all
order by all""",
        columns=[say.COHORT, say.text_column("Note", "note", "prose"), say.text_column("Panels", "panels")],
    )


def _paragraphs(estimates: Rows, with_calibration: Rows, intervals: Rows) -> list[str]:
    measures = []
    for outcome in grouped(estimates, "outcome"):
        measures.append(_MEASURES[outcome])
        if outcome in grouped(with_calibration, "outcome"):
            measures.append(_CALIBRATIONS[outcome])
    used = "".join(f"{row['ci_method']}, " for row in intervals)
    sources = dict.fromkeys(source for method, source in _INTERVALS.items() if method in used)
    limits = [f"The 95% intervals counted subjects, not samples or repeats. They followed {'; '.join(sources)}."]
    if "widened" in used or any(row["protocol"] in _RESAMPLED for row in estimates):
        limits.append(_WIDENED)
    return [" ".join(measures), " ".join(limits)] if sources else [" ".join(measures)]
