"""The pipeline's steps, fitted on all included samples of each cohort, as rows of the marts' Python models."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from panelhouse.analysis.arrays import Floats, Ints, column_blocks
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.correction import learn_design
from panelhouse.analysis.steps import Recipe
from panelhouse.analysis.steps.correct import Correct
from panelhouse.analysis.steps.floor import Floor
from panelhouse.analysis.steps.pipeline import fit_in_splits, steps_for
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.vocabulary import Normalisation, Reference, Scale
from panelhouse.loaders.arrays import number_array, text_array
from panelhouse.marts.relations import CohortRelations, read_samples, where

_VALUES_PER_BLOCK = 1_000_000
# DuckDB copies 2,048 rows at a time, however long their lists are.
_SAMPLES_PER_PART = 500
_NUMBERS = pa.list_(pa.float64())
_SCHEMA = pa.schema(
    {
        "cohort": pa.string(),
        "feature_id": pa.string(),
        "feature_position": pa.int32(),
        "floor": pa.float64(),
        "terms": pa.list_(pa.string()),
        "intercept": pa.float64(),
        "slopes": _NUMBERS,
        "part": pa.int32(),
        "scaled": _NUMBERS,
        "cohort_version": pa.string(),
    }
)
_DESIGNS = pa.schema({"sample_id": pa.string(), "part": pa.int32(), "design": _NUMBERS, "cohort_version": pa.string()})


def sample_designs(cohorts: Relation, int_samples: Relation) -> pa.Table:
    """What a feature's slopes are multiplied by in each included sample."""
    batches = []
    for version, reference in cohorts.order("cohort").select("cohort_version, reference").fetchall():
        samples = read_samples(int_samples, version, included_only=True)
        n_samples, covariates = len(samples.ids), samples.corrected_covariates()
        if n_samples:
            design = learn_design(covariates, reference=Reference(reference)).rows(covariates, n_samples)
            parts = np.arange(n_samples, dtype=np.int32) // _SAMPLES_PER_PART
            ids, versions = text_array(samples.ids.tolist()), text_array([version] * n_samples)
            batches.append(pa.record_batch([ids, number_array(parts), _lists(design), versions], schema=_DESIGNS))
    return pa.Table.from_batches(batches, _DESIGNS)


def fitted_features(cohorts: Relation, relations: CohortRelations) -> pa.RecordBatchReader:
    """A stream of blocks of features. It holds one copy of one cohort's values."""
    definitions = cohorts.order("cohort").to_arrow_table().to_pylist()
    blocks = (block for definition in definitions for block in _blocks(definition, relations))
    return pa.RecordBatchReader.from_batches(_SCHEMA, blocks)


def _blocks(definition: dict[str, Any], relations: CohortRelations) -> Iterator[pa.RecordBatch]:
    version = definition["cohort_version"]
    samples = read_samples(relations.samples, version, included_only=True)
    if not len(samples.ids):
        return
    features = where(relations.features, cohort_version=version).order("feature_position")
    recipe = Recipe(reference=Reference(definition["reference"]))
    # The candidates are normalised, as in an analysis. The others stay as they are.
    for condition, normalise in (("is null", definition["normalise"]), ("is not null", Normalisation.NONE)):
        chosen = features.filter(f"exclusion_code {condition}")
        keys = chosen.select("cohort, feature_id, feature_position, cohort_version").to_arrow_table()
        if not keys.num_rows:
            continue
        measured = Cohort(
            definition["cohort"],
            samples.ids,
            np.array(keys["feature_id"].to_pylist()),
            relations.read_values(definition["dataset"], samples, keys["feature_position"].to_pylist()),
            samples.outcome,
            covariates=samples.corrected_covariates(),
            library_sizes=samples.library_sizes,
            scale=Scale(definition["scale"]),
        )
        yield from _fitted_blocks(keys, measured, replace(recipe, normalise=Normalisation(normalise)))


def _fitted_blocks(keys: pa.Table, cohort: Cohort, recipe: Recipe) -> Iterator[pa.RecordBatch]:
    """The cohort's values come as measured, and are overwritten."""
    floors = _measured_floors(cohort, recipe)
    Rescale(cohort.scale).in_place(cohort.values, cohort.library_sizes)
    _normalise_in_place(cohort, recipe)
    start = 0
    for block in keys.combine_chunks().to_batches(max(1, _VALUES_PER_BLOCK // len(cohort))):
        own = slice(start, start + block.num_rows)
        some = replace(cohort, feature_ids=cohort.feature_ids[own], values=cohort.values[:, own])
        scaled = some.with_values(Floor.fit(some, recipe).apply(some))
        columns = dict(zip(block.column_names, block.columns, strict=True)) | {"floor": number_array(floors[own])}
        yield _in_parts(columns | _correction(scaled, recipe), scaled.values)
        start = own.stop


def _measured_floors(measured: Cohort, recipe: Recipe) -> Floats:
    """`cohort_features` gives the floors of the log2 scale, as measured values, on every scale."""
    least = measured.values.min(axis=0, where=measured.values > 0, initial=np.inf, keepdims=True)
    return np.exp2(Floor.fit(measured.rows(np.array([0])).with_values(np.log2(least)), recipe).floors)


def _normalise_in_place(cohort: Cohort, recipe: Recipe) -> None:
    rows, columns = np.arange(len(cohort)), np.arange(len(cohort.feature_ids))
    everyone = np.ones((1, len(cohort)), dtype=bool)
    for fitted in fit_in_splits(steps_for(cohort, recipe)[0], cohort, columns, everyone, recipe) or ():
        for block in column_blocks(*cohort.values.shape):
            cohort.values[:, block] = fitted.adjust(cohort.values[:, block], rows, columns[block])


def _correction(cohort: Cohort, recipe: Recipe) -> dict[str, pa.Array]:
    correct, n_features = Correct.fit(cohort, recipe), len(cohort.feature_ids)
    terms = [term.name for term in correct.design.terms]
    offsets = number_array(np.arange(n_features + 1, dtype=np.int32) * len(terms))
    has_intercept = np.asarray(~np.isnan(cohort.values).all(axis=0) & bool(terms))
    return {
        "terms": pa.ListArray.from_arrays(offsets, text_array(terms * n_features)),
        "intercept": number_array(np.ascontiguousarray(correct.intercepts), has_intercept),
        "slopes": _lists(correct.slopes),
    }


def _in_parts(columns: dict[str, pa.Array], values: Floats) -> pa.RecordBatch:
    """Each feature's row, once for each part of the samples, with their values."""
    n_samples, n_features = values.shape
    starts = np.arange(0, n_samples, _SAMPLES_PER_PART)
    features, parts = np.divmod(np.arange(n_features * len(starts), dtype=np.int32), len(starts))
    offsets = np.append(features * n_samples + starts[parts], values.size)
    repeated = {name: column.take(number_array(features)) for name, column in columns.items()}
    own = {"part": number_array(parts), "scaled": _lists(values.T, offsets)}
    return pa.record_batch(repeated | own, schema=_SCHEMA)


def _lists(rows: Floats, offsets: Ints | None = None) -> pa.Array:
    """One list for each row, unless `offsets` cut them finer. Gaps are null."""
    if offsets is None:
        offsets = np.arange(len(rows) + 1) * rows.shape[1]
    values = np.ascontiguousarray(rows)
    return pa.ListArray.from_arrays(number_array(offsets.astype(np.int32)), number_array(values, ~np.isnan(values)))
