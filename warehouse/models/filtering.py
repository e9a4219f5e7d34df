"""`--where` on a file of new samples, by the rules that filter a cohort."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from panelhouse.errors import WarehouseError, listed
from panelhouse.inputs.cohort_checks import check_labels
from panelhouse.inputs.filters import check_comparisons, read_filter
from panelhouse.loaders.records import Dataset
from panelhouse.models.staging import staged
from panelhouse.rows import column


def filtered(dataset: Dataset, where: Sequence[str]) -> Dataset:
    name = dataset.sources[0].location
    with staged(dataset, where) as file:
        filters = [read_filter(text, file.keys) for text in where]
        preview = file.define(
            {"purpose": "where", "key": key, "comparison": comparison.value, "pattern": operand}
            for key, comparison, operand in filters
        )
        check_labels(file.connection, preview, name)
        check_comparisons(file.connection, preview)
        query = f"select sample_id from {preview.table('int_sample_labels')} where failed_filter is null"
        is_kept = np.isin(dataset.sample_ids, column(file.connection, query))
    if not is_kept.any():
        raise WarehouseError(f"No sample of {name} meets {listed(where)}. Widen --where.")
    sample_ids = np.array(dataset.sample_ids)[is_kept].tolist()
    return replace(
        dataset,
        sample_ids=sample_ids,
        values=dataset.values.compress(is_kept, axis=1),
        attributes=dataset.attributes.filter(np.isin(dataset.attributes["sample_id"].to_pylist(), sample_ids)),
    )
