"""Reading the relations that dbt hands to a Python model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from duckdb import ColumnExpression, ConstantExpression
from duckdb import DuckDBPyRelation as Relation
from numpy.typing import NDArray

from panelhouse.analysis.outcomes import Outcome, TwoClasses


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
    covariates: Relation
    features: Relation
    measurements: Relation

    def read_samples(self, cohort_version: str, *, included_only: bool) -> SampleRows:
        chosen = where(self.samples, cohort_version=cohort_version)
        if included_only:
            chosen = chosen.filter("exclusion_code is null")
        samples = chosen.order("sample_position").to_arrow_table().to_pydict()
        # A cohort that does not correct for its ages can still name their column as a covariate, which then counts.
        rows = self.covariates.join(chosen, "cohort, sample_id").aggregate(
            """covariate, is_corrected_for,
            list(number order by sample_position), list(coalesce(level, '') order by sample_position)""",
            "covariate, is_corrected_for",
        )
        covariates = rows.order("covariate, is_corrected_for").fetchall()
        return SampleRows(
            np.array(samples["sample_id"], dtype=str),
            samples["sample_position"],
            np.array(samples["value_sum"], dtype=np.float64),
            numbers={name: np.array(numbers, dtype=np.float64) for name, _, numbers, _ in covariates},
            levels={name: np.array(levels, dtype=str) for name, _, _, levels in covariates},
            corrected_for=[name for name, is_corrected_for, _, _ in covariates if is_corrected_for],
            outcome=TwoClasses.from_columns(samples),
            is_included=np.array([code is None for code in samples["exclusion_code"]]),
        )

    def read_values(self, dataset: str, samples: SampleRows, feature_positions: Sequence[int]) -> NDArray[np.float64]:
        """Samples by features, as measured. `feature_positions` ascend."""
        first, last = feature_positions[0], feature_positions[-1]
        rows = where(self.measurements, dataset=dataset).filter(f"feature_position between {first} and {last}")
        if len(feature_positions) <= last - first:
            rows = rows.filter(ColumnExpression("feature_position").isin(*map(ConstantExpression, feature_positions)))
        stored = rows.select("feature_position, measured").to_arrow_table()
        values = stored["measured"].combine_chunks().flatten().to_numpy(zero_copy_only=False)
        by_feature = values.reshape(len(feature_positions), -1)
        in_order = np.argsort(stored["feature_position"].to_numpy())
        return by_feature[np.ix_(in_order, np.array(samples.positions) - 1)].T
