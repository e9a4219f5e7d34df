"""What `qc` measures."""

from panelhouse.schema.declaration import COHORT, FEATURE, FLAG, INTEGER, NUMBER, SAMPLE, TEXT, TEXTS, Parent, result

_CLASS = TEXT, "The group of the outcome, such as cases or controls."
_COMPONENT = INTEGER, "The principal component's number, from 1."
_ATTRIBUTE = TEXT, "The attribute's key."

result(
    "quality_checks",
    "One row per cohort that qc has looked at.",
    latest_by="cohort",
    cohort=COHORT,
    n_features=(INTEGER, "Candidate features."),
    n_used=(INTEGER, "Those in the principal components: not constant, and within the limit of gaps."),
    normalise=(TEXT, "The cohort's normalisation."),
    is_standardised=(FLAG, "Whether features were scaled to one variance, as values that are no logarithms are."),
    coloured_by=(TEXTS, "The attributes that colour the components; the last is the outcome."),
    ordered_by=(TEXT, "The category that the samples are drawn in order of."),
)
detail = Parent("quality_checks", carried="cohort").detail

detail(
    "sample_quality",
    "One row per cohort that qc has looked at, and included sample.",
    sample_id=SAMPLE,
    class_name=_CLASS,
    level=(NUMBER, "Its median on the cohort's scale, before normalising."),
    share_missing=(NUMBER, "The share of the candidate features with a gap, or with a zero that has no logarithm."),
    **{f"pc{number}": (NUMBER, f"Its score on principal component {number}.") for number in range(1, 6)},
    outlier_reason=(TEXT, "Why it stands apart from its class; null if it does not."),
    sex_score=(NUMBER, "By sex markers: 0 at the females' median and 1 at the males'. Null without such markers."),
    recorded_sex=(TEXT, "female or male."),
    is_sex_mismatch=(FLAG, "Whether the markers contradict the recorded sex; null where they say nothing."),
)
detail(
    "sample_distributions",
    "One row per cohort that qc has looked at, sample and stage: the percentiles of its values.",
    sample_id=SAMPLE,
    is_normalised=(FLAG, "Whether this is after the cohort's normalisation."),
    **{f"p{percent}": (NUMBER, f"Percentile {percent}.") for percent in (5, 25, 50, 75, 95)},
)
detail(
    "feature_gaps",
    "One row per cohort that qc has looked at, class, and feature that has a gap in any class.",
    feature_id=FEATURE,
    class_name=_CLASS,
    share_missing=(NUMBER, "The share of the class's samples without a value."),
)
detail(
    "principal_components",
    "One row per cohort that qc has looked at, and each of its first five components.",
    component=_COMPONENT,
    share_of_variance=(NUMBER, "Its part of the variance of all the features."),
)
detail(
    "component_attributes",
    "One row per cohort that qc has looked at, principal component and attribute that varies.",
    component=_COMPONENT,
    attribute=_ATTRIBUTE,
    position=(INTEGER, "1 for the attribute that explains the most variance over these components."),
    n_samples=(INTEGER, "The samples that have the attribute."),
    share_explained=(NUMBER, "The adjusted R squared of the component on this attribute alone, at least 0."),
    p_value=(NUMBER, "Its F test, which takes the samples as independent."),
)
detail(
    "quality_colours",
    "One row per cohort that qc has looked at, sample and attribute that its page colours by.",
    sample_id=SAMPLE,
    attribute=_ATTRIBUTE,
    category=(TEXT, "The value, if the attribute is a category."),
    number=(NUMBER, "The value, if it is a number; a date's is the day's ordinal."),
)
detail(
    "quality_actions",
    "One row per cohort that qc has looked at, and command that it suggests.",
    position=(INTEGER, "The order in which to run them, from 1."),
    reason=(TEXT, "What the command is for."),
    arguments=(TEXTS, "What follows `panelhouse`."),
)
