"""The pipeline's steps, fitted on all included samples of each cohort, as the rows of `int_fitted_features`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from panelhouse.analysis.cohort import Floats
from panelhouse.analysis.correction import apply_floors, correct, learn_design, learn_floors, rlm
from panelhouse.analysis.scale import to_scale
from panelhouse.marts.relations import CohortRelations, Samples, where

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


class _Fit(NamedTuple):
    """`slopes` is features by terms. The values are samples by features, with their gaps."""

    terms: list[str]
    intercepts: Floats
    slopes: Floats
    scaled: Floats
    corrected: Floats


def fitted_features(cohorts: Relation, relations: CohortRelations) -> pa.RecordBatchReader:
    """A stream of blocks of features, so that memory does not grow with the cohort."""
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
    for block in keys.combine_chunks().to_batches(width):
        measured = relations.read_values(definition["dataset"], samples, block["feature_position"].to_pylist())
        fit = _fit(measured, samples, definition["scale"], definition["reference"])
        fitted = {
            "floor": _linear_floors(measured),
            "terms": pa.repeat(pa.scalar(fit.terms, pa.list_(pa.string())), len(block)),
            "intercept": pa.array(fit.intercepts, from_pandas=True),
            "slopes": _lists(fit.slopes),
            "scaled": _lists_if_changed(fit.scaled, measured),
            "corrected": _lists_if_changed(fit.corrected, fit.scaled),
        }
        yield pa.record_batch(dict(zip(block.column_names, block.columns, strict=True)) | fitted, schema=_SCHEMA)


def _fit(measured: Floats, samples: Samples, scale: str, reference: str) -> _Fit:
    scaled = to_scale(measured.copy(), scale, samples.library_sizes)
    scaled = apply_floors(scaled, learn_floors(scaled))
    covariates = samples.corrected_covariates()
    design = learn_design(covariates, reference=reference)
    rows = design.rows(covariates, len(scaled))
    coefficients = rlm(scaled, rows) if design.terms else np.full((scaled.shape[1], 1), np.nan)
    intercepts, slopes = coefficients[:, 0], coefficients[:, 1:]
    return _Fit([term.name for term in design.terms], intercepts, slopes, scaled, correct(scaled, rows, slopes))


def _linear_floors(measured: Floats) -> Floats:
    """The floors of the log2 scale as measured values, which `cohort_features` gives on every scale."""
    return np.exp2(learn_floors(to_scale(measured.copy(), "log2", np.empty(0))))


def _lists_if_changed(values: Floats, before: Floats) -> pa.Array:
    is_same = np.array_equal(values, before, equal_nan=True)
    return pa.nulls(values.shape[1], _NUMBERS) if is_same else _lists(values.T)


def _lists(rows: Floats) -> pa.Array:
    """One list for each row, with nulls for its gaps."""
    offsets = np.arange(len(rows) + 1) * rows.shape[1]
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), pa.array(rows.ravel(), from_pandas=True))
