"""The pipeline's steps, fitted on all included samples of each cohort, as the rows of `int_fitted_features`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.steps import Recipe
from panelhouse.analysis.steps.correct import Correct
from panelhouse.analysis.steps.floor import Floor
from panelhouse.analysis.steps.pipeline import fit_pipeline, whole_assay_done
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.vocabulary import Normalisation, Reference, Scale
from panelhouse.marts.relations import CohortRelations, where

_VALUES_PER_BLOCK = 1_000_000
_NUMBERS = pa.list_(pa.float64())
_SCHEMA = pa.schema(
    {
        "cohort": pa.string(),
        "dataset": pa.string(),
        "feature_id": pa.string(),
        "feature_position": pa.int32(),
        "floor": pa.float64(),
        "terms": pa.list_(pa.string()),
        "intercept": pa.float64(),
        "slopes": _NUMBERS,
        "scaled": _NUMBERS,
        "corrected": _NUMBERS,
        "cohort_version": pa.string(),
    }
)


def fitted_features(cohorts: Relation, relations: CohortRelations) -> pa.RecordBatchReader:
    """A stream of blocks of features, of which only a cohort that is normalised is held whole."""
    definitions = cohorts.order("cohort").to_arrow_table().to_pylist()
    blocks = (block for definition in definitions for block in _blocks(definition, relations))
    return pa.RecordBatchReader.from_batches(_SCHEMA, blocks)


def _blocks(definition: dict[str, Any], relations: CohortRelations) -> Iterator[pa.RecordBatch]:
    version = definition["cohort_version"]
    samples = relations.read_samples(version, included_only=True)
    if not len(samples.ids):
        return
    features = where(relations.features, cohort_version=version).order("feature_position")
    keys = features.select("cohort, dataset, feature_id, feature_position, cohort_version").to_arrow_table()
    width = max(1, _VALUES_PER_BLOCK // len(samples.ids))
    blocks = keys.combine_chunks().to_batches(width)

    def read(block: pa.RecordBatch) -> Cohort:
        return Cohort(
            definition["cohort"],
            samples.ids,
            np.array(block["feature_id"].to_pylist()),
            relations.read_values(definition["dataset"], samples, block["feature_position"].to_pylist()),
            samples.outcome,
            covariates=samples.corrected_covariates(),
            library_sizes=samples.library_sizes,
            scale=Scale(definition["scale"]),
        )

    recipe = Recipe(reference=Reference(definition["reference"]))
    normalised = None
    if definition["normalise"] != Normalisation.NONE:
        is_candidate = np.array([code is None for (code,) in features.select("exclusion_code").fetchall()])
        normalised = _normalised(map(read, blocks), is_candidate, Normalisation(definition["normalise"]))
    for start, block in zip(count(0, width), blocks):
        measured = read(block)
        scaled = Rescale(measured.scale).apply(measured) if normalised is None else normalised[:, start : start + width]
        fitted = _fitted_columns(measured, measured.with_values(scaled), recipe)
        yield pa.record_batch(dict(zip(block.column_names, block.columns, strict=True)) | fitted, schema=_SCHEMA)


def _normalised(blocks: Iterable[Cohort], is_candidate: Bools, normalise: Normalisation) -> Floats:
    """All features on their scale. The candidates are normalised, as in an analysis; the others stay as they are."""
    parts = [block.with_values(Rescale(block.scale).in_place(block.values, block.library_sizes)) for block in blocks]
    feature_ids = np.concatenate([part.feature_ids for part in parts])
    whole = replace(parts[0], feature_ids=feature_ids, values=np.hstack([part.values for part in parts]))
    del parts
    candidates, _ = whole_assay_done(whole.columns(np.flatnonzero(is_candidate)), Recipe(normalise=normalise))
    whole.values[:, is_candidate] = candidates.values
    return whole.values


def _fitted_columns(measured: Cohort, cohort: Cohort, recipe: Recipe) -> dict[str, Any]:
    """`cohort` has the values of `measured` on their scale, and normalised."""
    n_features = len(measured.feature_ids)
    pipeline, _ = fit_pipeline(cohort, recipe=recipe)
    scaled = pipeline.before(Correct, cohort)
    terms, intercepts, slopes = [], pa.nulls(n_features, pa.float64()), np.empty((n_features, 0))
    correct = pipeline.step(Correct)
    if correct and correct.design.terms:
        terms, slopes = [term.name for term in correct.design.terms], correct.slopes
        intercepts = pa.array(correct.intercepts, mask=np.isnan(scaled).all(axis=0))
    # `cohort_features` gives the floors of the log2 scale, as measured values, on every scale.
    logarithms = measured.with_values(Rescale(Scale.LOG2).apply(measured))
    return {
        "floor": np.exp2(Floor.fit(logarithms, recipe).floors),
        "terms": pa.repeat(pa.scalar(terms, pa.list_(pa.string())), n_features),
        "intercept": intercepts,
        "slopes": _lists(slopes),
        "scaled": _lists_if_changed(scaled, measured.values),
        "corrected": _lists_if_changed(pipeline.with_gaps(cohort), scaled),
    }


def _lists_if_changed(values: Floats, before: Floats) -> pa.Array:
    is_same = np.array_equal(values, before, equal_nan=True)
    return pa.nulls(values.shape[1], _NUMBERS) if is_same else _lists(values.T)


def _lists(rows: Floats) -> pa.Array:
    """One list for each row, with nulls for its gaps."""
    offsets = np.arange(len(rows) + 1) * rows.shape[1]
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), pa.array(rows.ravel(), from_pandas=True))
