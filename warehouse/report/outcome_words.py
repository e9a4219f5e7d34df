"""What the report calls things for each kind of outcome."""

from typing import NamedTuple

from panelhouse.analysis.vocabulary import Metric, OutcomeKind

GROUP = """case
    when time is not null then if(is_case, 'Events', 'Censored')
    when is_case is not null then if(is_case, 'Cases', 'Controls')
    else coalesce(samples.class_name, 'All')
  end"""
"""Of a row of `samples`, in SQL."""

METRICS: dict[str, str] = {
    Metric.AUC: "AUC",
    Metric.C_INDEX: "C index",
    Metric.HAZARD_RATIO: "Hazard ratio per SD",
    Metric.R2: "R squared",
    Metric.MAE: "Mean absolute error",
    Metric.CORRELATION: "Correlation",
    Metric.BALANCED_ACCURACY: "Balanced accuracy",
    Metric.ACCURACY: "Accuracy",
    Metric.SENSITIVITY: "Sensitivity",
    Metric.SPECIFICITY: "Specificity",
    Metric.PPV: "PPV",
    Metric.NPV: "NPV",
}


class Effect(NamedTuple):
    """Of one marker: its name and direction in a differential analysis, and its name and source in a meta-analysis."""

    difference: str
    direction: str
    size: str
    size_means: str
    size_from: str


EFFECTS: dict[str, Effect] = {
    OutcomeKind.TWO_CLASSES: Effect(
        "Cases minus controls",
        "in cases",
        "Hedges' g",
        "how far cases lie above controls, in standard deviations",
        "Hedges' g (Hedges 1981) came from least squares on the class",
    ),
    OutcomeKind.TIME_TO_EVENT: Effect(
        "Log hazard ratio per SD",
        "at higher risk",
        "Log hazard ratio",
        "for one standard deviation of the marker",
        "the log hazard ratio per standard deviation came from a Cox model (Cox 1972; ties as in Efron 1977) "
        "of the marker",
    ),
    OutcomeKind.NUMBER: Effect(
        "Slope on the number",
        "at higher numbers",
        "Fisher's z",
        "the inverse tanh of the marker's correlation with the number",
        "Fisher's z of the partial correlation came from least squares on the number",
    ),
}

SCORES: dict[str, str] = {
    OutcomeKind.TIME_TO_EVENT: "The score is the log hazard ratio against the average training sample, so the "
    "exponential of a coefficient is the hazard ratio for one unit of its term.",
    OutcomeKind.NUMBER: "The score is the predicted number.",
    OutcomeKind.SEVERAL_CLASSES: "The probabilities are in proportion to the exponentials of the scores. The call is "
    "the class that is most probable relative to its share of the training samples.",
}
