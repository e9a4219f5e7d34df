"""Reading relations, such as those that dbt hands to a Python model, as arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from duckdb import ColumnExpression, ConstantExpression
from duckdb import DuckDBPyRelation as Relation
from numpy.typing import ArrayLike, NDArray

from panelhouse.analysis.outcomes import Outcome, TwoClasses
from panelhouse.loaders.arrays import numbers_of

_VALUES_PER_BATCH = 500_000


def unbuilt(dbt: Any, wanted: Relation, key: str) -> Relation:
    """The rows of `wanted` whose `key` the incremental model lacks."""
    return wanted.filter(f"{key} not in (select {key} from {dbt.this})") if dbt.is_incremental else wanted


def where(relation: Relation, **values: object) -> Relation:
    for name, value in values.items():
        relation = relation.filter(ColumnExpression(name) == ConstantExpression(value))
    return relation


@dataclass(frozen=True)
class SampleRows:
    """Samples of a cohort, in the order of their file. Each covariate is there as `numbers` and as `levels`."""

    ids: NDArray[np.str_]
    positions: list[int]
    library_sizes: NDArray[np.float64]
    numbers: dict[str, NDArray[np.float64]]
    levels: dict[str, NDArray[np.str_]]
    corrected_for: list[str]
    outcome: Outcome
    is_included: NDArray[np.bool_]

    def corrected_covariates(self) -> dict[str, NDArray[Any]]:
        """Of included samples, which have no gaps in them."""
        return {
            name: self.levels[name] if all(self.levels[name]) else self.numbers[name] for name in self.corrected_for
        }


@dataclass(frozen=True)
class CohortRelations:
    """What a cohort's arrays are read from."""

    samples: Relation
    features: Relation
    measurements: Relation

    def read_values(self, dataset: str, samples: SampleRows, feature_positions: ArrayLike) -> NDArray[np.float64]:
        return read_values(where(self.measurements, dataset=dataset), feature_positions, samples.positions)[0]


def read_samples(int_samples: Relation, cohort_version: str, *, included_only: bool) -> SampleRows:
    chosen = where(int_samples, cohort_version=cohort_version)
    if included_only:
        chosen = chosen.filter("exclusion_code is null")
    columns = "sample_id, sample_position, value_sum, is_case, exclusion_code, covariates"
    samples = chosen.order("sample_position").select(columns).to_arrow_table().to_pydict()
    # Each sample lists the same covariates in the same order. A cohort that does not correct for its ages can
    # still name their column as a covariate, which then comes last and counts.
    by_covariate = zip(*(own or [] for own in samples["covariates"]), strict=True)
    covariates = {cells[0]["covariate"]: cells for cells in by_covariate}
    return SampleRows(
        np.array(samples["sample_id"], dtype=str),
        samples["sample_position"],
        np.array(samples["value_sum"], dtype=np.float64),
        numbers={name: np.array([cell["number"] for cell in cells], float) for name, cells in covariates.items()},
        levels={name: np.array([cell["level"] or "" for cell in cells]) for name, cells in covariates.items()},
        corrected_for=[name for name, cells in covariates.items() if cells[0]["is_corrected_for"]],
        outcome=TwoClasses.from_columns(samples),
        is_included=np.array([code is None for code in samples["exclusion_code"]]),
    )


def read_values(stored: Relation, feature_positions: ArrayLike, *groups: ArrayLike) -> list[NDArray[np.float64]]:
    """One dataset's values as measured: for each group of sample positions, an array of samples by features.

    A feature's values lie side by side. DuckDB reads thousands of features at once, so one pass serves all.
    """
    wanted = np.asarray(feature_positions)
    columns = [np.asarray(positions, dtype=np.intp) - 1 for positions in groups]
    arrays = [np.empty((len(wanted), len(each))) for each in columns]
    row_of = np.full(wanted.max() + 1, -1)
    row_of[wanted] = np.arange(len(wanted))
    width = max(1, *(each.max(initial=0) for each in columns))
    rows = stored.filter(f"feature_position between {wanted.min()} and {wanted.max()}")
    for batch in rows.select("feature_position, measured").to_arrow_reader(max(1, _VALUES_PER_BATCH // width)):
        places = row_of[numbers_of(batch["feature_position"])]
        block = numbers_of(batch["measured"].flatten()).reshape(len(places), -1)
        if (places < 0).any():
            places, block = places[places >= 0], block[places >= 0]
        for values, each in zip(arrays, columns, strict=True):
            is_everyone = np.array_equal(each, np.arange(block.shape[1]))
            values[places] = block if is_everyone else block.take(each, axis=1)
    return [values.T for values in arrays]
