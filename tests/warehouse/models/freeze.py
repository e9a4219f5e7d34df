"""Write synthetic model files of today's format with their predictions, for later releases to repeat.

    python -m tests.warehouse.models.freeze

The files of a released format are never written again.
"""

import tempfile
from pathlib import Path

from panelhouse import Warehouse
from tests.warehouse.commands.test_outcomes import DEFINITIONS, synthetic
from tests.warehouse.models.synthetic import MARKERS, array_frame, count_frame, untidy_frame
from tests.warehouse.synthetic import LABELS

FOLDER = Path(__file__).with_name("format2")
# Each model, and the table that it predicts.
TABLES = {
    "auto": "linear",
    "SVM": "linear",
    "Logistic": "linear",
    "lasso": "linear",
    "calibrated": "linear",
    "counts": "counts",
    "arrays": "arrays",
    **dict.fromkeys(DEFINITIONS, "outcomes"),
}


def model_path(name):
    return FOLDER / f"synthetic_{name}.json"


def table_path(name):
    return FOLDER / f"synthetic_{name}_samples.csv"


def answers_path(name):
    return FOLDER / f"synthetic_{name}_answers.csv"


def export_two_classes(warehouse):
    for name, make in (("linear", untidy_frame), ("counts", count_frame), ("arrays", array_frame)):
        make(2)[::4].round(2).to_csv(table_path(name), index=False)
        warehouse.load_table(make(1), name=name)
        warehouse.define(name, **LABELS, covariates=["site", "bmi"] if name == "linear" else [])
    for name in ("linear", "counts", "arrays"):
        warehouse.panel_add(name, MARKERS, cohort=name)
    for classifier in ("auto", "SVM", "Logistic"):
        warehouse.export("linear", classifier=classifier, output=model_path(classifier))
    warehouse.select("linear", name="lasso", method="lasso", max_size=3, nested=False)
    for name in ("lasso", "counts", "arrays"):
        warehouse.export(name, output=model_path(name))
    controls = "diagnosis=healthy"
    warehouse.calibrate(model_path("auto"), table_path("linear"), controls=controls, output=model_path("calibrated"))


def export_other_outcomes(warehouse):
    synthetic().filter(regex=r"^(id|m\d)$")[:12].round(2).to_csv(table_path("outcomes"), index=False)
    warehouse.load_table(synthetic(), name="outcomes", markers=["m?"])
    for name, definition in DEFINITIONS.items():
        warehouse.define(name, dataset="outcomes", **definition)
    for name in DEFINITIONS:
        warehouse.select(name, name=name, max_size=2, nested=False)
        warehouse.export(name, output=model_path(name))


def main():
    FOLDER.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        warehouse = Warehouse(Path(folder) / "synthetic.duckdb", quiet=True)
        export_two_classes(warehouse)
        export_other_outcomes(warehouse)
        for model, table in TABLES.items():
            warehouse.predict(model_path(model), table_path(table)).frame.to_csv(answers_path(model), index=False)


if __name__ == "__main__":
    main()
