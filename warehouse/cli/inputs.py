"""Commands that load and define."""

from pathlib import Path
from typing import Annotated, Any

import typer

from panelhouse.api import Warehouse
from panelhouse.cli.app import Kind, Replace, app, argument, command, given, load, option
from panelhouse.errors import WarehouseError

Name = Annotated[str, option("The name to store it under.")]
FileOrUrl = Annotated[str, argument("A path or an address.", "FILE|URL")]
Many = list[str] | None


@command(load, "geo")
def load_geo(
    warehouse: Warehouse,
    source: Annotated[str, argument("An accession, or a series matrix, SOFT or MINiML file.", "ACCESSION|FILE")],
    name: Annotated[str | None, option("The dataset's name. [default: the accession]")] = None,
    platform: Annotated[Path | None, option("Platform table that maps features to genes.")] = None,
    counts: Annotated[Path | None, option("NCBI's RNA-seq counts for the series.")] = None,
    replace: Replace = False,
) -> Any:
    """Load a GEO series or DataSet.

    Example: panelhouse load geo GSE55457_series_matrix.txt.gz --platform GPL96.txt.gz
    """
    return warehouse.load_geo(**given(locals()))


@command(load, "table")
def load_table(
    warehouse: Warehouse,
    source: Annotated[Path, argument("CSV, TSV, xls, xlsx, Parquet or h5ad.", "FILE")],
    name: Name,
    sheet: Annotated[str | None, option("The workbook's sheet.")] = None,
    samples: Annotated[Path | None, option("A sheet with one row per sample.")] = None,
    features: Annotated[Path | None, option("A sheet with one row per feature, such as its gene.")] = None,
    attributes: Annotated[Many, option("Columns that describe samples and are never markers.", metavar="GLOB")] = None,
    orientation: Annotated[str | None, option("Whether samples are in rows or columns, if it cannot be told.")] = None,
    replace: Replace = False,
) -> Any:
    """Load a table of values, in either orientation.

    Example: panelhouse load table plasma.xlsx --name plasma --attributes 'MMSE*'
    """
    return warehouse.load_table(**given(locals()))


@command(load, "genes")
def load_genes(
    warehouse: Warehouse,
    source: FileOrUrl,
    name: Name,
    where: Annotated[Many, option("Keep the rows that match.", metavar="COLUMN=GLOB")] = None,
    minimum: Annotated[Many, option("Keep the rows that reach this.", "--min", metavar="COLUMN=X")] = None,
    column: Annotated[str | None, option("The column with the genes, if it cannot be told.")] = None,
    sheet: Annotated[str | None, option("The workbook's sheet.")] = None,
    replace: Replace = False,
) -> Any:
    """Load a gene list: plain, GMT, or a table such as an Open Targets export.

    Example: panelhouse load genes targets.tsv --name targets --min globalScore=0.3
    """
    return warehouse.load_genes(**given(locals()))


@command(load, "network")
def load_network(
    warehouse: Warehouse,
    source: FileOrUrl,
    name: Name,
    min_score: Annotated[float | None, option("Keep the edges that reach this score.")] = None,
    replace: Replace = False,
) -> Any:
    """Load gene-gene edges: two columns, STRING or BioGRID.

    Example: panelhouse load network string.tsv.gz --name string --min-score 700
    """
    return warehouse.load_network(**given(locals()))


@command(load, "hgnc")
def load_hgnc(
    warehouse: Warehouse,
    source: Annotated[Path, argument("HGNC's complete set.", "FILE")],
    replace: Replace = False,
) -> Any:
    """Use a current HGNC table in place of the shipped one.

    Example: panelhouse load hgnc hgnc_complete_set.txt
    """
    return warehouse.load_hgnc(**given(locals()))


@command(app, "describe")
def describe(
    warehouse: Warehouse, name: Annotated[str | None, argument("What to describe.")] = None, kind: Kind = None
) -> Any:
    """List the warehouse, or show a dataset's attributes, a cohort, a pool or a panel.

    Example: panelhouse describe GSE55457
    """
    return warehouse.describe(**given(locals()))


@command(app, "define")
def define(
    warehouse: Warehouse,
    cohort: Annotated[str, argument("The cohort's name.")],
    label: Annotated[str, option("The attribute that gives the class.", metavar="KEY")],
    case: Annotated[list[str], option("A label of the cases.", metavar="GLOB")],
    control: Annotated[list[str], option("A label of the controls.", metavar="GLOB")],
    dataset: Annotated[str | None, option("The dataset. [default: the cohort's name]", "--from")] = None,
    where: Annotated[
        Many, option("Keep the samples that match; repeat a key for either value.", metavar="KEY=GLOB")
    ] = None,
    age: Annotated[str | None, option("The age attribute, if it is not found.", metavar="KEY")] = None,
    sex: Annotated[str | None, option("The sex attribute, if it is not found.", metavar="KEY")] = None,
    covariates: Annotated[Many, option("Correct for this too.", "--covariate", metavar="KEY")] = None,
    adjust: Annotated[bool, option("Correct for age and sex.")] = True,
    reference: Annotated[str, option("Correct to the mean sample, or to zero as Long et al. do.")] = "mean",
    subject: Annotated[str | None, option("The attribute that names the person.", metavar="KEY")] = None,
    batch: Annotated[str | None, option("The attribute that names the batch.", metavar="KEY")] = None,
    stratum: Annotated[str | None, option("The attribute that names the stratum.", metavar="KEY")] = None,
    stratum_names: Annotated[
        Many, option("Give matching strata one name.", "--stratum-name", metavar="NAME=GLOB")
    ] = None,
    scale: Annotated[str, option("auto, log2, floor-log2, counts or none.")] = "auto",
    overrides: Annotated[Path | None, option("A file of corrected attributes.")] = None,
    expect_cases: Annotated[int | None, option("Refuse any other number of cases.")] = None,
    expect_controls: Annotated[int | None, option("Refuse any other number of controls.")] = None,
) -> Any:
    """Say who is case and who is control. Repeat an option to give it several values.

    Example: panelhouse define GSE55457 --label 'clinical status' --case 'rheum*' --control 'normal*'
    """
    return warehouse.define(**given(locals()))


@command(app, "pool")
def pool(
    warehouse: Warehouse,
    name: Annotated[str, argument("The pool's name.")],
    lists: Annotated[Many, argument("Gene lists to unite.")] = None,
    neighbours_of: Annotated[Many, option("Add this list with its first neighbours.", metavar="LIST")] = None,
    network: Annotated[str | None, option("The network that has the neighbours.")] = None,
) -> Any:
    """Make a pool of genes to select from.

    Example: panelhouse pool alzheimer targets gwas --neighbours-of gwas --network biogrid
    """
    return warehouse.pool(**given(locals()))


@command(app, "remove")
def remove(
    warehouse: Warehouse,
    name: Annotated[str, argument("What to remove.")],
    kind: Kind = None,
    yes: Annotated[bool, option("Do not ask.", "--yes")] = False,
) -> Any:
    """Remove something, after saying what depends on it. Results are kept.

    Example: panelhouse remove GSE55457 --kind cohort
    """

    def ask(plan: object) -> bool:
        print(plan)
        try:
            return typer.confirm("Go on?")
        except typer.Abort:
            return False

    removal = warehouse.remove(name, kind=kind, confirm=yes or ask)
    if not removal.is_done:
        raise WarehouseError("Nothing was removed. Answer y, or give --yes.")
    return removal
