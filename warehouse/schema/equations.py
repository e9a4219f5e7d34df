"""Models as equations."""

from panelhouse.schema.declaration import FLAG, INTEGER, NUMBER, PANEL, TEXT, Parent, result

result(
    "model_equations",
    "One row per panel and classifier whose score is a sum of terms, as it was last fitted.",
    latest_by="panel, classifier",
    panel=PANEL,
    classifier=(TEXT, "The model's classifier."),
    train_cohort=(TEXT, "The cohort that it was trained on."),
    threshold=(NUMBER, "A sample that scores above it is called a case."),
    is_tie_a_case=(FLAG, "Whether a score equal to the threshold is a case too."),
    is_log_odds=(FLAG, "Whether the score is the log odds of being a case."),
    horizon=(NUMBER, "For a time to an event, the time by which risks are given."),
    baseline_hazard=(NUMBER, "The cumulative hazard by then at a score of 0."),
)
Parent("model_equations", carried="panel, classifier").detail(
    "model_terms",
    "One row per model and term. The score is the sum of each coefficient times its term.",
    position=(INTEGER, "Place in the equation, from 1."),
    term=(TEXT, "(intercept), a marker's id, that id between bars for a band, or a covariate as in age or sex=male."),
    coefficient=(NUMBER, "What the term is multiplied by."),
    form=(TEXT, "constant, value, covariate, or the asinh or absolute asinh of (value - centre) * factor."),
    feature_id=(TEXT, "The marker. Its value is on the cohort's scale, normalised and not corrected."),
    centre=(NUMBER, "Subtracted from the value inside an asinh."),
    factor=(NUMBER, "Multiplies that difference."),
    class_name=(TEXT, "Among several classes, the one whose score this is a term of."),
)
