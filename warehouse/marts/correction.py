"""What the two Python models of the dbt project do: relations in, the compiled correction, Arrow out."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from duckdb import ColumnExpression as Column
from duckdb import ConstantExpression as Constant
from duckdb import DuckDBPyRelation as Relation
from numpy.typing import NDArray

from panelhouse.analysis.correction import learn_design, rlm
from panelhouse.store import Connection

_VALUES_PER_BLOCK = 8_000_000
_TEXTS, _NUMBERS = pa.list_(pa.string()), pa.list_(pa.float64())
_DESIGNS = pa.schema(
    {
        "cohort": pa.string(),
        "sample_position": pa.int32(),
        "terms": _TEXTS,
        "design_row": _NUMBERS,
        "cohort_version": pa.string(),
    }
)
_FITS = pa.schema(
    {
        "cohort": pa.string(),
        "feature_id": pa.string(),
        "terms": _TEXTS,
        "intercept": pa.float64(),
        "slopes": _NUMBERS,
        "feature_position": pa.int32(),
        "cohort_version": pa.string(),
    }
)


class Unbuilt(NamedTuple):
    cohort: str
    version: str
    reference: str

    def of(self, relation: Relation) -> Relation:
        return relation.filter(Column("cohort_version") == Constant(self.version))

    def table(self, schema: pa.Schema, terms: list[str], **columns: Any) -> pa.Table:
        size = len(next(iter(columns.values())))
        constants = {"cohort": self.cohort, "cohort_version": self.version, "terms": terms}
        repeated = {
            name: pa.repeat(pa.scalar(value, schema.field(name).type), size) for name, value in constants.items()
        }
        return pa.table(columns | repeated, schema=schema)


def unbuilt(session: Connection, cohorts: Relation, built_table: str | None) -> list[Unbuilt]:
    """The cohorts whose current version `built_table` lacks."""
    if built_table:
        cohorts = cohorts.filter(f"cohort_version not in (select cohort_version from {built_table})")
    return [Unbuilt(*row) for row in cohorts.select("cohort", "cohort_version", "reference").fetchall()]


def covariate_columns(rows: list[tuple[str, float | None, str | None]]) -> dict[str, NDArray[Any]]:
    """Rows of `sample_covariates` (covariate, number, level), in sample order, as one array per covariate."""
    columns: dict[str, list[float | str | None]] = {}
    for covariate, number, level in rows:
        columns.setdefault(covariate, []).append(level if number is None else number)
    return {covariate: np.array(column) for covariate, column in sorted(columns.items())}


def design_rows(cohorts: list[Unbuilt], samples: Relation, covariates: Relation) -> pa.Table:
    tables = [_DESIGNS.empty_table()]
    for cohort in cohorts:
        included = cohort.of(samples).filter("exclusion_reason is null")
        positions = included.order("sample_position").select("sample_position").to_arrow_table()[0]
        if not len(positions):
            continue
        joined = covariates.set_alias("covariates").join(included, "cohort, sample_id").order("sample_position")
        columns = covariate_columns(joined.select("covariate", "number", "level").fetchall())
        design = learn_design(columns, reference=cohort.reference)
        rows = design.rows(columns, len(positions)).tolist()
        terms = [term.name for term in design.terms]
        tables.append(cohort.table(_DESIGNS, terms, sample_position=positions, design_row=rows))
    return pa.concat_tables(tables)


def fits(cohorts: list[Unbuilt], designs: Relation, features: Relation, values: Relation) -> pa.Table:
    tables = [_FITS.empty_table()]
    for cohort in cohorts:
        design = cohort.of(designs).order("sample_position").to_arrow_table().to_pydict()
        ids = cohort.of(features).order("feature_position").select("feature_id").to_arrow_table()[0]
        terms = design["terms"][0]
        coefficients = np.full((len(ids), 1 + len(terms)), np.nan)
        if terms:
            _fit_blocks(cohort.of(values), design["sample_position"], np.array(design["design_row"]), coefficients)
        tables.append(
            cohort.table(
                _FITS,
                terms,
                feature_id=ids,
                feature_position=np.arange(1, len(ids) + 1),
                intercept=pa.array(coefficients[:, 0], from_pandas=True),
                slopes=coefficients[:, 1:].tolist(),
            )
        )
    return pa.concat_tables(tables)


def _fit_blocks(values: Relation, positions: list[int], design: NDArray[Any], coefficients: NDArray[Any]) -> None:
    """Fill `coefficients` a block of features at a time, so that memory does not grow with the cohort."""
    row_of = np.zeros(max(positions) + 1, dtype=np.intp)
    row_of[positions] = np.arange(len(positions))
    width = max(1, _VALUES_PER_BLOCK // len(positions))
    for start in range(0, len(coefficients), width):
        fitted = coefficients[start : start + width]
        block = np.full((len(fitted), len(positions)), np.nan)
        cells = values.filter(f"feature_position between {start + 1} and {start + width}")
        for batch in cells.select("feature_position", "sample_position", "value").to_arrow_reader():
            feature, sample, value = (column.to_numpy(zero_copy_only=False) for column in batch.columns)
            block[feature - start - 1, row_of[sample]] = value
        fitted[:] = rlm(block.T, design)
