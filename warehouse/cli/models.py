"""Commands that lock a model and use it."""

from pathlib import Path
from typing import Annotated, Any

from panelhouse.api import Warehouse
from panelhouse.cli.app import Seed, app, argument, command, given, option

Classifier = Annotated[str | None, option("SVM, auto, Logistic, SimpleLogistic, SMO or PAM. [default: the panel's]")]


@command(app, "export")
def export(
    warehouse: Warehouse,
    panel: Annotated[str, argument("The panel.")],
    output: Annotated[Path, option("The JSON file to write.")],
    classifier: Classifier = None,
    seed: Seed = 0,
) -> Any:
    """Write a panel's fitted pipeline as JSON, and store it for SQL. For research, not diagnosis.

    Example: panelhouse export plasma3 --output plasma3.json
    """
    return warehouse.export(**given(locals()))


@command(app, "predict")
def predict(
    warehouse: Warehouse,
    model: Annotated[str, argument("A panel, or a file from export, which needs no warehouse.", "PANEL|MODEL_FILE")],
    source: Annotated[Path, argument("A table or GEO file of one or more samples.", "FILE")],
    samples: Annotated[Path | None, option("A sheet with each sample's age, sex and other covariates.")] = None,
    features: Annotated[Path | None, option("A sheet or GEO platform with each feature's gene.")] = None,
    sheet: Annotated[str | None, option("The workbook's sheet.")] = None,
    age: Annotated[str | None, option("The age attribute, if it is not found.", metavar="KEY")] = None,
    sex: Annotated[str | None, option("The sex attribute, if it is not found.", metavar="KEY")] = None,
    scale: Annotated[
        str | None, option("log2, floor-log2, counts or none, for this file. [default: as trained]")
    ] = None,
    classifier: Classifier = None,
    seed: Seed = 0,
    output: Annotated[Path | None, option("Also write a .csv, .json or .parquet file.")] = None,
) -> Any:
    """Score new samples, which need no labels. For research, not diagnosis.

    Example: panelhouse predict plasma3.json new.csv --output calls.csv
    """
    return warehouse.predict(**given(locals()))
