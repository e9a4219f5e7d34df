"""The options of the commands that lock a model and use it."""

from dataclasses import KW_ONLY
from typing import Any

from panelhouse.analysis.vocabulary import Scale
from panelhouse.names import Kind
from panelhouse.options import shared
from panelhouse.options.declaration import Location, Many, Options, Parsed, Record, declared, option
from panelhouse.options.shared import File

_CLASSIFIER = option(
    "What to lock: auto, lasso, elastic-net, SVM, SMO, Logistic, SimpleLogistic or PAM. [default: the panel's]",
    default=None,
)


@declared
class ExportOptions(Options):
    """Write a panel's fitted pipeline as JSON, and store it for SQL. For research, not diagnosis.

    Example: panelhouse export plasma3 --output plasma3.json
    """

    command = "export"

    panel: str = option("The panel.", uses=Kind.PANEL)
    _: KW_ONLY
    output: File = option("The JSON file to write.", location=Location.FILE)
    classifier: str | None = _CLASSIFIER
    threshold: str | None = option(
        "The cut, as in select. [default: the panel's]", default=None, metavar="RULE", record=Record.IF_GIVEN
    )
    seed: int = shared.SEED


@declared
class NewSamplesOptions(Options):
    """A model, and how to read a file of samples for it."""

    model: File = option("A panel, or a file from export, which needs no warehouse.", metavar="PANEL|MODEL_FILE")
    source: Any = option(
        "A table or GEO file of one or more samples.", metavar="FILE", location=Location.FILE, record=Record.NEVER
    )
    _: KW_ONLY
    samples: Any = option(
        "A sheet with each sample's age, sex and other covariates.",
        default=None,
        location=Location.FILE,
        record=Record.NEVER,
    )
    features: Any = option(
        "A sheet or GEO platform with each feature's gene.", default=None, location=Location.FILE, record=Record.NEVER
    )
    where: Many = option(
        "Read only the samples that match, as in define.", default=(), metavar="KEY=GLOB", record=Record.IF_GIVEN
    )
    sheet: str | None = shared.SHEET
    age: str | None = shared.AGE
    sex: str | None = shared.SEX
    scale: Parsed[str | None, Scale | None] = option(
        "What to do to this file's values: {choices}. [default: as trained]", default=None, choices=Scale
    )
    format: str | None = shared.FORMAT
    orientation: str | None = shared.ORIENTATION
    columns: Many = shared.COLUMNS
    missing: Many = shared.MISSING
    repeated: str | None = shared.REPEATED
    long: str | None = shared.LONG

    @property
    def stated_scale(self) -> Scale | None:
        """In a subclass, mypy takes an inherited `Parsed` field for its given type."""
        return self.scale


@declared
class PredictOptions(NewSamplesOptions):
    """Score new samples, which need no labels. For research, not diagnosis.

    Example: panelhouse predict plasma3.json new.csv --output calls.csv
    """

    command = "predict"

    _: KW_ONLY
    classifier: str | None = _CLASSIFIER
    seed: int = shared.SEED
    output: File | None = option(
        "Also write a .csv, .json or .parquet file.", default=None, location=Location.FILE, record=Record.NEVER
    )

    def parameters(self) -> dict[str, Any]:
        """A run is stored only if the model is a panel's."""
        parameters = super().parameters()
        parameters["panel"] = parameters.pop("model")
        return parameters


@declared
class CalibrateOptions(NewSamplesOptions):
    """Set a model's levels for another lab, from a few of its samples of known status. Controls alone suffice.

    Example: panelhouse calibrate plasma3.json lab.csv --controls diagnosis=healthy --output plasma3_lab.json
    """

    command = "calibrate"

    model: File = option("A file from export. No warehouse is needed.", metavar="MODEL_FILE", location=Location.FILE)
    _: KW_ONLY
    controls: Many = option("The samples that are controls.", metavar="KEY=GLOB")
    cases: Many = option("The samples that are cases.", default=(), metavar="KEY=GLOB")
    output: File = option("The model file to write.", location=Location.FILE)
