"""The values of `exclusion_code`. The marts word each as an `exclusion_reason`, which no code should match."""

from enum import StrEnum


class SampleExclusion(StrEnum):
    """Why analyses leave a sample out. The first that applies is given."""

    FILTERED_OUT = "filtered_out"
    BOTH_CLASSES = "both_classes"
    NO_LABEL = "no_label"
    OTHER_LABEL = "other_label"
    NO_TIME = "no_time"
    NO_VALUES = "no_values"
    MISSING_COVARIATE = "missing_covariate"


class FeatureExclusion(StrEnum):
    """Why a feature is never a candidate marker."""

    ARRAY_CONTROL = "array_control"
    DEFINES_COHORT = "defines_cohort"
