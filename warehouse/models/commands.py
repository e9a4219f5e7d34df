"""Exporting a panel's model, and predicting new samples with it."""

import os
from pathlib import Path
from typing import Any

import pyarrow as pa

from panelhouse import names
from panelhouse.analysis.estimates.notes import Aside
from panelhouse.analysis.links import Softmax
from panelhouse.analysis.locked.documents import as_json
from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.locked.scoring import Scored, score
from panelhouse.commands.job import Job
from panelhouse.errors import WarehouseError
from panelhouse.models.files import read_model
from panelhouse.models.results import Exported, Predictions
from panelhouse.models.samples import as_samples, read_file
from panelhouse.options.models import ExportOptions, PredictOptions
from panelhouse.options.shared import File, as_path
from panelhouse.query import in_memory, replacing, rows_file, write_rows
from panelhouse.store import Store
from panelhouse.wording import naming_remedies, word


def export(store: Store, options: ExportOptions) -> Exported:
    """Write a panel's fitted pipeline as JSON, and store it for scoring in SQL.

    Returns
    -------
    Exported
        The model and its path.

    Examples
    --------
    >>> warehouse.export("plasma3", output="plasma3.json", threshold="sensitivity=0.9")
    """
    job, path = Job(store, options), as_path(options.output)
    with replacing(store, path) as draft:
        model = _train(job, options.panel, options.classifier, options.threshold)
        draft.write_text(as_json(model), encoding="utf-8")
    job.save()
    return Exported(path, model)


def predict(store: Store, options: PredictOptions) -> Predictions:
    """Score the samples of a table, GEO file or DataFrame.

    A panel's model and predictions are stored. A model file needs no warehouse.

    Returns
    -------
    Predictions
        A score, a probability and a call for each sample.

    Examples
    --------
    >>> warehouse.predict("plasma3.json", "new.csv").frame
    """
    job, gene_table = None, None
    path = None if options.output is None else as_path(options.output)
    if path:
        require_new(path, options.model, options.source, options.samples, options.features)
    if _is_panel(store, options.model):
        job = Job(store, options)
        locked = _train(job, str(options.model), options.classifier)
        with store.reading() as connection:
            gene_table = connection.sql("from ph_raw.gene_table_rows").to_arrow_table()
    elif options.classifier:
        raise WarehouseError(
            f"{options.model} has its classifier locked in. Leave out --classifier, or export another model."
        )
    else:
        locked = read_model(as_path(options.model))
    dataset = read_file(locked, options)
    origin = dataset.sources[0]
    with naming_remedies():
        found, of_reading = as_samples(locked, dataset, options, gene_table)
        del dataset  # scoring may copy the values once more
        scored = score(locked, found)
    notes = [Aside(note, is_labelled=False) for note in (*of_reading, *scored.notes)]
    table, run_id = _as_table(found.sample_ids.tolist(), scored, locked), None
    if path:
        with in_memory() as connection, rows_file(store, path) as (file, format):
            write_rows(connection.register("scored", table), "from scored", file, format)
    if job:
        job.run.notes += notes
        job.run.add(
            "model_predictions",
            {name: table[name] for name in table.column_names if not name.startswith("probability_")},
            panel=options.model,
            classifier=locked.classifier.name,
            source=origin.location,
            source_checksum=origin.checksum,
        )
        run_id = job.save()
    return Predictions(locked, table, tuple(map(word, notes)), run_id, path)


def _train(job: Job, panel: str, classifier: str | None, threshold: str | None = None) -> LockedModel:
    from panelhouse.models.training import train  # the estimates, which a model file can do without

    return train(job, panel, classifier, threshold)


def _is_panel(store: Store, model: File) -> bool:
    """A path or a name that ends in .json is a file. Otherwise a panel comes before a file of its name."""
    if not isinstance(model, str) or model.lower().endswith(".json"):
        return False
    if not os.path.isfile(model):  # noqa: PTH113 (Path raises for a name that is too long for a file)
        return True
    if not store.path.exists():
        return False
    with store.reading() as connection:
        return model in names.versions(connection, "panel")


def require_new(output: Path, *inputs: Any) -> None:
    files = [as_path(each).resolve() for each in inputs if isinstance(each, str | os.PathLike)]
    if output.resolve() in files:
        raise WarehouseError(f"{output} is one of the inputs, and would be overwritten. Give another --output.")


def _as_table(sample_ids: list[str], scored: Scored, model: LockedModel) -> pa.Table:
    link, is_withheld = model.classifier.formula.link, ~scored.has_call
    calls = {} if link else {"predicted_case": pa.array(scored.predicted_case, mask=is_withheld)}
    if scored.predicted_group is not None:
        calls["predicted_group"] = pa.array(scored.predicted_group, mask=is_withheld)
    if isinstance(link, Softmax) and scored.class_probabilities is not None:
        for name, column in zip(link.classes, scored.class_probabilities.T, strict=True):
            calls[f"probability_{name}"] = pa.array(column, mask=is_withheld)
    return pa.table(
        {
            "sample_id": sample_ids,
            "score": pa.array(scored.score, from_pandas=True),
            "probability": pa.array(scored.probability, from_pandas=True),
            **calls,
            "note": pa.array(["; ".join(map(word, notes)) or None for notes in scored.sample_notes], pa.string()),
        }
    )
