"""The loaders' closed vocabularies."""

from enum import StrEnum


class Orientation(StrEnum):
    """Where the samples are."""

    ROWS = "rows"
    COLUMNS = "columns"


class Repeated(StrEnum):
    """What becomes of features that share a name."""

    APART = "apart"
    MEAN = "mean"
    SUM = "sum"


class Quantity(StrEnum):
    """What a format says that its values are. All but the last are on a linear scale."""

    COUNTS = "counts"
    INTENSITY = "intensity"
    CONCENTRATION = "concentration"
    PROPORTION = "proportion"
    LOGARITHM = "logarithm"


class Zero(StrEnum):
    """What a format means by 0. Where it means that nothing was detected, zeros load as gaps."""

    VALUE = "value"
    NOT_DETECTED = "not detected"
