"""Locked models, as the parameters that SQL scores with, and their predictions of new files."""

from panelhouse.schema.declaration import (
    FEATURE,
    FLAG,
    INTEGER,
    NUMBER,
    OUTCOME,
    PANEL,
    PREDICTED_GROUP,
    TEXT,
    TEXTS,
    Earlier,
    Parent,
    result,
)

_CLASSIFIER = TEXT, "The model's classifier."
_POSITION = INTEGER, "The marker's place in the panel, from 1."

result(
    "models",
    "One row per panel and classifier that export or predict has locked.",
    latest_by="panel, classifier",
    panel=PANEL,
    classifier=_CLASSIFIER,
    train_cohort=(TEXT, "The cohort that it was trained on."),
    scale=(TEXT, "What is done to measured values first: log2, floor-log2, counts or none."),
    kind=(TEXT, "The form of the score: linear, arcsinh or radial."),
    intercept=(NUMBER, "The score's constant; null for several classes, whose weights only the document has."),
    gamma=(NUMBER, "The radial kernel's factor on the squared distance."),
    threshold=(NUMBER, "A sample that scores above it is called a case; null for other outcomes."),
    is_tie_a_case=(FLAG, "Whether a score equal to the threshold is a case too."),
    is_log_odds=(FLAG, "Whether the score is the log odds of being a case."),
    document=(TEXT, "The whole model, as the JSON that export writes."),
    steps=(TEXTS, "The names of its steps, in order.", Earlier(["scale", "floor", "correct", "impute"])),
    outcome=OUTCOME,
)
detail = Parent("models", carried="panel, classifier").detail

detail(
    "model_markers",
    "One row per locked model and marker.",
    position=_POSITION,
    feature_id=FEATURE,
    genes=(TEXTS, "The genes that it measures."),
    lowest=(NUMBER, "The least plausible value on the model's scale."),
    highest=(NUMBER, "The greatest plausible value."),
    floor=(NUMBER, "Takes the place of the logarithm of zero or less."),
    fill=(NUMBER, "Takes the place of a gap, after correction."),
    centre=(NUMBER, "Subtracted from the corrected value."),
    factor=(NUMBER, "Multiplies that difference, which gives the classifier's input."),
    weight=(NUMBER, "The input's weight in a linear score, or that of its asinh."),
    band_weight=(NUMBER, "The weight of the absolute asinh."),
)
detail(
    "model_slopes",
    "One row per locked model, marker and term of its correction.",
    position=_POSITION,
    covariate=(TEXT, "age, sex or another covariate; null for a batch, which new samples never share."),
    level=(TEXT, "The category that the term indicates; null for a number."),
    levels=(TEXTS, "All categories that training saw."),
    mean=(NUMBER, "The term's training mean, which a sample takes if it lacks the covariate."),
    centre=(NUMBER, "Subtracted from the term."),
    slope=(NUMBER, "That difference times the slope is subtracted from the marker."),
)
detail(
    "model_support_vectors",
    "One row per locked SVM, support vector and marker.",
    vector=(INTEGER, "The support vector's number, from 1."),
    dual_weight=(NUMBER, "Its weight in the score."),
    position=_POSITION,
    value=(NUMBER, "Its standardised value of the marker."),
)
result(
    "model_predictions",
    "One row per locked model, file and sample that predict has scored.",
    latest_by="panel, classifier, source, sample_id",
    panel=PANEL,
    classifier=_CLASSIFIER,
    source=(TEXT, "The file's path."),
    source_checksum=(TEXT, "SHA-256 of its bytes."),
    sample_id=(TEXT, "The sample's id in the file."),
    score=(NUMBER, "Higher is more like a case; null if the sample could not be scored."),
    probability=(NUMBER, "Of being a case, at the training share of cases; null for SVM and SMO."),
    predicted_case=(FLAG, "The call. It and the probability are null where levels have shifted since training."),
    note=(TEXT, "What was imputed, missing or out of range in this sample."),
    predicted_group=PREDICTED_GROUP,
)
