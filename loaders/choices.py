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


class FormatName(StrEnum):
    """The built-in formats of tables, in the order in which they are tried. `--help` lists them without their readers.

    Perseus keeps the headers of the tables that it has read, so it comes before their formats.
    """

    MWTAB = "mwtab"
    GCT = "gct"
    SOMASCAN = "somascan"
    OLINK = "olink"
    PERSEUS = "perseus"
    MAXQUANT = "maxquant"
    FRAGPIPE = "fragpipe"
    DIANN = "diann"
    SPECTRONAUT = "spectronaut"
    PROTEOME_DISCOVERER = "proteome-discoverer"
    GENOMESTUDIO = "genomestudio"
    MZMINE = "mzmine"
    METAPHLAN = "metaphlan"
    FEATURECOUNTS = "featurecounts"
    SALMON = "salmon"
    STAR = "star"
    HTSEQ = "htseq"
    TABLE = "table"
