"""A file of new samples in a warehouse in memory, so that its genes, attributes and scale are read as a cohort's."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from panelhouse.analysis.arrays import column_blocks
from panelhouse.analysis.vocabulary import ValueKind
from panelhouse.inputs.datasets import save_dataset
from panelhouse.inputs.keys import Keys, tidied
from panelhouse.loaders.arrays import number_array, text_array
from panelhouse.loaders.records import Dataset
from panelhouse.marts.preview import Preview
from panelhouse.query import in_memory
from panelhouse.rows import insert
from panelhouse.schema.migration import create_for_loading
from panelhouse.store import Connection

_NAME = "file"


class Staged:
    """The file as one dataset, on which one cohort can be defined."""

    def __init__(self, connection: Connection, dataset: Dataset) -> None:
        self.connection = connection
        self.keys = Keys(connection, _NAME, set(), remedy="Give it in the file, or with --samples.")
        self._dataset = dataset

    def define(self, rules: Iterable[dict[str, str]], covariate_keys: Sequence[str] = (), **keys: Any) -> Preview:
        """`rules` and `keys` are columns of `cohort_rules` and of `cohort_definitions`."""
        definition = {"dataset": _NAME, "covariate_keys": list(covariate_keys), **keys}
        insert(self.connection, "ph_raw.cohort_definitions", cohort=_NAME, **definition)
        for rule in rules:
            insert(self.connection, "ph_raw.cohort_rules", cohort=_NAME, **rule)
        return Preview(self.connection, _NAME)

    def genes(self) -> dict[str, tuple[str, ...]]:
        """Of each feature that has any."""
        rows = self.connection.execute("select feature_id, list(gene_symbol) from feature_genes group by 1").fetchall()
        return {feature: tuple(genes) for feature, genes in rows}

    def value_kind(self) -> tuple[ValueKind, int] | None:
        """By the rule that gives a cohort its scale, with the number of features that have values."""
        macro = Preview(self.connection, _NAME).macro
        self.connection.register("features", _features(self._dataset))
        query = f"""with cells as (
            select '{_NAME}' as dataset, feature_id, unnest(measured) as measured from features where not is_control
        )
        select coalesce({macro("stated_kind")("quantity")}, kind), shown.n_features
        from ({macro("value_kinds")("cells", "dataset")}) as shown join ph_raw.datasets using (dataset)"""
        found = self.connection.execute(query).fetchone()
        return (ValueKind(found[0]), found[1]) if found else None


@contextmanager
def staged(dataset: Dataset, mentions: Iterable[str], gene_table: pa.Table | None = None) -> Iterator[Staged]:
    """A feature's id can serve as a key. Only the features that occur in `mentions` have their values copied."""
    mentioned = "\n".join(map(tidied, mentions))
    rows = [row for row, feature in enumerate(dataset.feature_ids) if feature.lower() in mentioned]
    stored = replace(dataset, feature_ids=[dataset.feature_ids[row] for row in rows], values=dataset.values[rows])
    with in_memory() as connection:
        create_for_loading(connection)
        if gene_table is not None:
            connection.from_arrow(gene_table).insert_into("ph_raw.gene_table_rows")
        save_dataset(connection, _NAME, stored, replace=False)
        yield Staged(connection, dataset)


def _features(dataset: Dataset) -> pa.Table:
    """A row for each, over the dataset's own memory."""
    n_samples = len(dataset.sample_ids)

    def batch(block: slice) -> pa.RecordBatch:
        ids, values = dataset.feature_ids[block], np.ascontiguousarray(dataset.values[block])
        offsets = number_array(np.arange(0, values.size + 1, n_samples, dtype=np.int32))
        columns = {
            "feature_id": text_array(ids),
            "is_control": number_array(np.array([each in dataset.controls for each in ids], dtype=bool)),
            "measured": pa.ListArray.from_arrays(offsets, number_array(values)),
        }
        return pa.RecordBatch.from_pydict(columns)

    blocks = list(column_blocks(n_samples, len(dataset.feature_ids))) or [slice(0)]
    return pa.Table.from_batches(list(map(batch, blocks)))
