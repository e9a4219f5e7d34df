"""What audits find."""

from panelhouse.schema.declaration import (
    COHORT,
    FDR,
    FEATURE,
    INTEGER,
    NUMBER,
    SAMPLE,
    TEXT,
    Declared,
    Earlier,
    Parent,
    result,
)

_PAIR: dict[str, Declared] = {
    "sample_id": SAMPLE,
    "other_cohort": (TEXT, "The other sample's cohort, which can be the same one."),
    "other_sample_id": (TEXT, "The other sample's id."),
    "correlation": (NUMBER, "Correlation of the two samples' deviations from their cohorts' averages."),
}

result(
    "audits",
    "One row per audited cohort, and per audited pair of cohorts.",
    latest_by="least(cohort, other_cohort), greatest(cohort, other_cohort)",
    cohort=COHORT,
    other_cohort=(TEXT, "The second cohort of a pair; null for one cohort."),
    edition=(INTEGER, "The edition of the checks. An audit by an earlier one is made again when needed.", Earlier(1)),
)
Parent("audits", carried="cohort, other_cohort").detail(
    "findings",
    "One row per audit finding.",
    finding_id=(INTEGER, "The finding's number within its run."),
    kind=(
        TEXT,
        "confounding, shared_samples, similar_samples, banded_marker, outlier_sample or scale_shift.",
    ),
    message=(TEXT, "The finding in plain words."),
    subject=(TEXT, "The attribute, feature, sample or cohort concerned."),
    measure=(TEXT, "What `effect` measures."),
    effect=(NUMBER, "The size of the effect."),
    p_value=(NUMBER, "The test against chance, where there is one."),
)
detail = Parent("audits", carried="cohort").detail

detail("sample_matches", "One row per pair of samples that their values show to be one specimen.", **_PAIR)
detail("similar_samples", "One row per pair of samples that are alike enough to come from one donor.", **_PAIR)
detail(
    "banded_markers",
    "One row per cohort and feature whose controls lie inside two thresholds, with cases on both sides.",
    feature_id=FEATURE,
    lower=(NUMBER, "The lower threshold, on the cohort's scale before correction."),
    upper=(NUMBER, "The upper threshold."),
    cases_below=(INTEGER, "Cases below the band."),
    cases_inside=(INTEGER, "Cases inside it."),
    cases_above=(INTEGER, "Cases above it."),
    controls_outside=(INTEGER, "Controls outside it."),
    p_value=(NUMBER, "The chance of such a band under shuffled labels."),
    fdr=FDR,
    follows=(TEXT, "The batch or other attribute that decides which side a case is on, if one does."),
)
detail(
    "marker_correlations",
    "One row per cohort and pair of banded markers.",
    feature_id=FEATURE,
    other_feature_id=(TEXT, "The other marker."),
    correlation=(NUMBER, "Pearson's correlation over cases and controls."),
)
