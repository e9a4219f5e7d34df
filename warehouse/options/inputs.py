"""The options of the commands that load, define, describe and remove."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from enum import StrEnum
from typing import Any

from panelhouse.analysis.vocabulary import Imputation, Normalisation, Reference, Scale
from panelhouse.names import Kind
from panelhouse.options import shared
from panelhouse.options.declaration import InStudy, Location, Many, Options, Parsed, Record, declared, option
from panelhouse.options.shared import File


class Detected(StrEnum):
    """In place of a choice that the data are to settle."""

    AUTO = "auto"


@declared
class LoadGeoOptions(Options):
    """Load a GEO series or DataSet.

    Example: panelhouse load geo GSE55457_series_matrix.txt.gz --platform GPL96.txt.gz
    """

    command = "load geo"
    makes = Kind.DATASET

    source: File = option(
        "An accession, or a series matrix, SOFT or MINiML file.",
        metavar="ACCESSION|FILE",
        location=Location.FILE_OR_ACCESSION,
    )
    _: KW_ONLY
    name: str | None = option("The dataset's name. [default: the accession]", default=None)
    platform: File | None = option("Platform table that maps features to genes.", default=None, location=Location.FILE)
    counts: File | None = option("NCBI's RNA-seq counts for the series.", default=None, location=Location.FILE)
    replace: bool = shared.REPLACE


@declared
class LoadTableOptions(Options):
    """Load a table of values: wide or long, or as assay software exports it.

    Example: panelhouse load table plasma.xlsx --name plasma --attributes 'MMSE*'
    """

    command = "load table"
    makes = Kind.DATASET

    source: Any = option(
        "CSV, TSV, xls, xlsx, Parquet, h5ad, an export, or a folder of one-sample files.",
        metavar="FILE",
        location=Location.FILE,
    )
    _: KW_ONLY
    name: str = option("The name to store it under.")
    sheet: str | None = shared.SHEET
    samples: Any = option("A sheet with one row per sample.", default=None, location=Location.FILE)
    features: Any = option("A sheet or GEO platform with each feature's gene.", default=None, location=Location.FILE)
    attributes: Many = option("Columns that describe samples and are never markers.", default=(), metavar="GLOB")
    orientation: str | None = shared.ORIENTATION
    replace: bool = shared.REPLACE
    format: str | None = shared.FORMAT
    columns: Many = shared.COLUMNS
    markers: Many = option("Only these are markers, whatever their names.", default=(), metavar="GLOB")
    missing: Many = shared.MISSING
    repeated: str | None = shared.REPEATED
    long: str | None = shared.LONG
    dry_run: bool = option(
        "Show a corner of what would be stored, and store nothing.", default=False, in_study=InStudy.NOTHING
    )


@declared
class LoadGenesOptions(Options):
    """Load a gene list: plain, GMT, or a table such as an Open Targets export.

    Example: panelhouse load genes targets.tsv --name targets --min globalScore=0.3
    """

    command = "load genes"
    makes = Kind.GENE_LIST

    source: File = option("A path or an address.", metavar="FILE|URL", location=Location.FILE_OR_URL)
    _: KW_ONLY
    name: str = option("The name to store it under.")
    where: Many = option("Keep the rows that match.", default=(), metavar="COLUMN=GLOB", example='["site=Berlin"]')
    minimum: Many = option(
        "Keep the rows that reach this.", default=(), flag="--min", metavar="COLUMN=X", example='["score=0.3"]'
    )
    column: str | None = option("The column with the genes, if it cannot be told.", default=None)
    sheet: str | None = shared.SHEET
    replace: bool = shared.REPLACE


@declared
class LoadNetworkOptions(Options):
    """Load gene-gene edges: two columns, STRING or BioGRID.

    Example: panelhouse load network string.tsv.gz --name string --min-score 700
    """

    command = "load network"
    makes = Kind.NETWORK

    source: File = option("A path or an address.", metavar="FILE|URL", location=Location.FILE_OR_URL)
    _: KW_ONLY
    name: str = option("The name to store it under.")
    min_score: float | None = option("Keep the edges that reach this score.", default=None)
    replace: bool = shared.REPLACE


@declared
class LoadHgncOptions(Options):
    """Use a current HGNC table in place of the shipped one.

    Example: panelhouse load hgnc hgnc_complete_set.txt
    """

    command = "load hgnc"
    makes = Kind.GENE_TABLE

    source: File = option("HGNC's complete set.", metavar="FILE", location=Location.FILE)
    _: KW_ONLY
    replace: bool = shared.REPLACE


@declared
class DefineOptions(Options):
    """Say who is case and who is control. Repeat an option to give it several values.

    Example: panelhouse define GSE55457 --label 'clinical status' --case 'rheum*' --control 'normal*'
    """

    command = "define"
    makes = Kind.COHORT
    named_by = "cohort"

    cohort: str = option("The cohort's name.")
    _: KW_ONLY
    label: str | None = option(
        "The attribute that gives the class, or the event.", default=None, metavar="KEY", in_study=InStudy.ALTERNATIVES
    )
    case: Many = option("A label of the cases.", default=(), metavar="GLOB")
    control: Many = option("A label of the controls.", default=(), metavar="GLOB")
    time: str | None = option(
        "Predict the time to an event: the attribute that has it. The cases had the event; the controls are censored.",
        default=None,
        metavar="KEY",
        record=Record.IF_GIVEN,
    )
    horizon: float | None = option(
        "The time by which risks are given. [default: the median time of the events]",
        default=None,
        metavar="X",
        record=Record.IF_GIVEN,
    )
    outcome: str | None = option(
        "Predict a number: the attribute that has it.", default=None, metavar="KEY", record=Record.IF_GIVEN
    )
    classes: Many = option(
        "One of three or more classes, with a label of it.",
        default=(),
        flag="--class",
        metavar="NAME=GLOB",
        example='["AD=alz*", "FTD=fronto*", "control=healthy"]',
        record=Record.IF_GIVEN,
    )
    dataset: str | None = option(
        "The dataset. [default: the cohort's name]", default=None, flag="--from", uses=Kind.DATASET
    )
    like: str | None = option(
        "Start from this cohort's definition, and change only what is given.",
        default=None,
        metavar="COHORT",
        uses=Kind.COHORT,
        record=Record.IF_GIVEN,
    )
    where: Many = option(
        "Keep the samples that match; repeat a key for either value. Also 'KEY!=GLOB', 'KEY>=X', >, <= and <.",
        default=(),
        metavar="KEY=GLOB",
        example='["site=Berlin"]',
    )
    age: str | None = shared.AGE
    sex: str | None = shared.SEX
    covariates: Many = option(
        "Correct for this attribute too: as a number if every value is one, else as a category.",
        default=(),
        flag="--covariate",
        metavar="KEY",
    )
    adjust: bool = option("Correct for age and sex.", default=True)
    reference: Parsed[str, Reference] = option(
        "The sample to correct to: {choices}. Long et al. use the last.", default=Reference.MEAN, choices=Reference
    )
    subject: str | None = option(
        "The attribute that names the person, or none. [default: found under its usual keys]",
        default=None,
        metavar="KEY",
    )
    same_subjects_as: Many = option(
        "Another dataset that holds the same people.",
        default=(),
        metavar="DATASET",
        uses=Kind.DATASET,
        record=Record.IF_GIVEN,
    )
    batch: str | None = option("The attribute that names the batch.", default=None, metavar="KEY")
    stratum: str | None = option("The attribute that names the stratum.", default=None, metavar="KEY")
    stratum_names: Many = option(
        "Give matching strata one name.",
        default=(),
        flag="--stratum-name",
        metavar="NAME=GLOB",
        example='["HIP=hippo*"]',
    )
    scale: Parsed[str, Scale | Detected] = option(
        "The scale to analyse on: {choices}.", default=Detected.AUTO, choices=(*Detected, *Scale)
    )
    normalise: Parsed[str, Normalisation | Detected] = option(
        "Take out loading or depth: {choices}.",
        default=Detected.AUTO,
        choices=(*Detected, *Normalisation),
        noun="normalisation",
    )
    impute: Parsed[str, Imputation] = option(
        "What fills gaps: {choices}.", default=Imputation.AUTO, choices=Imputation, noun="imputation"
    )
    max_missing: float = option(
        "Set aside features with a larger share of gaps in every class.", default=0.2, metavar="X"
    )
    overrides: File | None = option("A file of corrected attributes.", default=None, location=Location.FILE)
    expect_cases: int | None = option("Refuse any other number of cases.", default=None)
    expect_controls: int | None = option("Refuse any other number of controls.", default=None)


@declared
class PoolOptions(Options):
    """Make a pool of genes to select from.

    Example: panelhouse pool alzheimer targets gwas --neighbours-of gwas --network biogrid
    """

    command = "pool"
    makes = Kind.POOL

    name: str = option("The pool's name.")
    lists: Many = option("Gene lists to unite.", default=(), uses=Kind.GENE_LIST)
    _: KW_ONLY
    neighbours_of: Many = option(
        "Add this list with its first neighbours.", default=(), metavar="LIST", uses=Kind.GENE_LIST
    )
    network: str | None = option("The network that has the neighbours.", default=None, uses=Kind.NETWORK)


@declared
class DescribeOptions(Options):
    """List the warehouse, or show a dataset's attributes, a cohort, a pool or a panel.

    Example: panelhouse describe GSE55457
    """

    command = "describe"

    name: str | None = option("What to describe.", default=None)
    _: KW_ONLY
    kind: Parsed[str | None, Kind | None] = shared.KIND


@declared
class RemoveOptions(Options):
    """Remove something, after saying what depends on it. Results are kept.

    Example: panelhouse remove GSE55457 --kind cohort
    """

    command = "remove"

    name: str = option("What to remove.")
    _: KW_ONLY
    kind: Parsed[str | None, Kind | None] = shared.KIND
    confirm: bool | Callable[[Any], bool] = option(
        "Whether to go on, or a function that is given the plan and says so.", default=False, is_on_command_line=False
    )
