"""`--where` on a file of new samples, by the rules that filter a cohort."""

from collections.abc import Sequence
from dataclasses import replace

import duckdb
import numpy as np

from panelhouse.errors import WarehouseError, listed
from panelhouse.inputs.cohort_checks import check_labels
from panelhouse.inputs.datasets import save_dataset
from panelhouse.inputs.filters import check_comparisons, read_filter
from panelhouse.inputs.keys import Keys
from panelhouse.loaders.records import Dataset
from panelhouse.marts.preview import Preview
from panelhouse.rows import column, insert
from panelhouse.schema.migration import create_for_loading

_FILE = "file"


def filtered(dataset: Dataset, where: Sequence[str]) -> Dataset:
    with duckdb.connect() as connection:
        create_for_loading(connection)
        save_dataset(connection, _FILE, dataset, replace=False)
        keys = Keys(connection, _FILE, set(), remedy="Give it in the file, or with --samples.")
        insert(connection, "ph_raw.cohort_definitions", cohort=_FILE, dataset=_FILE, covariate_keys=[])
        for key, comparison, operand in (read_filter(text, keys) for text in where):
            rule = {"key": key, "comparison": comparison.value, "pattern": operand}
            insert(connection, "ph_raw.cohort_rules", cohort=_FILE, purpose="where", **rule)
        preview = Preview(connection, _FILE)
        check_labels(connection, preview, dataset.sources[0].location)
        check_comparisons(connection, preview)
        query = f"select sample_id from {preview.table('int_sample_labels')} where failed_filter is null"
        is_kept = np.isin(dataset.sample_ids, column(connection, query))
    if not is_kept.any():
        raise WarehouseError(f"No sample of {dataset.sources[0].location} meets {listed(where)}. Widen --where.")
    sample_ids = np.array(dataset.sample_ids)[is_kept].tolist()
    return replace(
        dataset,
        sample_ids=sample_ids,
        values=np.ascontiguousarray(dataset.values[:, is_kept]),
        attributes=dataset.attributes.filter(np.isin(dataset.attributes["sample_id"].to_pylist(), sample_ids)),
    )
