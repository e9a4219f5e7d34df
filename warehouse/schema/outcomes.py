"""What estimates hold only for a time to an event, or for several classes."""

from panelhouse.schema.declaration import CI_HIGH, CI_LOW, INTEGER, NUMBER, TEXT
from panelhouse.schema.estimates import detail

_CLASS = TEXT, "The true class."

detail(
    "survival_curves",
    "One row per estimate of a time to an event, risk group and time: Kaplan and Meier's curve in the first repeat.",
    risk_group=(TEXT, "low, middle or high, by the thirds of the model's training samples."),
    time=(NUMBER, "0, or a time at which a subject has the event or is censored."),
    survival=(NUMBER, "The share without the event after that time."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    n_at_risk=(INTEGER, "Subjects that are still followed at that time."),
)
detail(
    "class_metrics",
    "One row per estimate of several classes, class and metric of that class against the rest.",
    class_name=_CLASS,
    metric=(TEXT, "auc, sensitivity or specificity."),
    value=(NUMBER, "A fraction."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
)
detail(
    "class_confusions",
    "One row per estimate of several classes and cell of its confusion matrix.",
    class_name=_CLASS,
    predicted_class=(TEXT, "The call."),
    n_samples=(NUMBER, "As a mean over repeats."),
)
detail(
    "class_roc_points",
    "One row per estimate of several classes, class and point of its ROC curve against the rest.",
    class_name=_CLASS,
    false_positive_rate=(NUMBER, "One minus specificity."),
    true_positive_rate=(NUMBER, "Sensitivity."),
)
