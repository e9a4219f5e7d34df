"""The values of a sample's `exclusion_code`. No code should match its wording in `exclusion_reason`."""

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
