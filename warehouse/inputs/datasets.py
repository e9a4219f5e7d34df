"""Loading GEO series and tables as datasets."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from panelhouse.inputs.gene_names import mapping_note, resolve_new_names
from panelhouse.inputs.previews import Previewed, corner_of
from panelhouse.inputs.slots import Loaded, make_room
from panelhouse.loaders.arrays import number_array, text_array
from panelhouse.loaders.records import READ_COUNTER, Dataset
from panelhouse.options.inputs import LoadGeoOptions, LoadTableOptions
from panelhouse.options.shared import File
from panelhouse.rows import checksum, insert, now
from panelhouse.schema.attribute_views import sync_attribute_views
from panelhouse.store import Connection, Store

_VALUES_PER_BATCH = 500_000


def load_geo(store: Store, options: LoadGeoOptions) -> list[Loaded]:
    """Load a GEO accession or file.

    Returns
    -------
    list of Loaded
        One dataset for each platform of the series.

    Examples
    --------
    >>> warehouse.load_geo("GSE55457_series_matrix.txt.gz", platform="GPL96.txt.gz")
    """
    from panelhouse.loaders.geo import read_geo

    with store.terminal.progress() as listener:
        datasets = read_geo(
            with_home(options.source), platform=_path(options.platform), counts=_path(options.counts), progress=listener
        )
    stem = options.name or datasets[0].accession or Path(options.source).name.partition(".")[0]
    names = [f"{stem}-{dataset.platform}" for dataset in datasets] if len(datasets) > 1 else [stem]
    with store.writing_values(create=True) as connection:
        # Each is let go of once it is saved, since the commit copies the values once more.
        return [save_dataset(connection, name, datasets.pop(0), options.replace) for name in names]


def load_table(store: Store, options: LoadTableOptions) -> Loaded:
    """Load a table, an assay's export, a DataFrame or an AnnData.

    `samples` and `features` may be DataFrames too.

    Returns
    -------
    Loaded
        What was stored and what the reader decided. With `dry_run`, also a corner of the values.

    Examples
    --------
    >>> warehouse.load_table("new.csv", name="plasma", attributes="site").notes
    """
    from panelhouse.loaders.tables import read_table

    dataset = read_table(
        _path(options.source),
        format=options.format,
        sheet=options.sheet,
        samples=_path(options.samples),
        features=_feature_sheet(_path(options.features)),
        attributes=options.attributes,
        columns=options.columns,
        markers=options.markers,
        missing=options.missing,
        repeated=options.repeated,
        long=options.long,
        orientation=options.orientation,
    )
    if options.dry_run:
        return Previewed("dataset", options.name, False, _size(dataset), dataset.notes, *corner_of(dataset))
    with store.writing_values(create=True) as connection:
        loaded = save_dataset(connection, options.name, dataset, options.replace)
        del dataset  # the commit copies the values once more
    return loaded


def with_home(source: File) -> str:
    """A path with its ~ written out. An address stays as it is."""
    return os.path.expanduser(source)  # noqa: PTH111 (Path would fold an address's //, and fails on ~$book.xlsx)


def _path(source: Any) -> Any:
    return Path(with_home(source)) if isinstance(source, str | os.PathLike) else source


def _feature_sheet(source: Any) -> Any:
    """A file may be one of GEO's platforms."""
    if not isinstance(source, Path):
        return source
    from panelhouse.loaders.geo.platforms import as_feature_sheet

    return as_feature_sheet(source)


def save_dataset(connection: Connection, name: str, dataset: Dataset, replace: bool) -> Loaded:
    content = _content_checksum(dataset)
    is_changed = make_room(connection, "dataset", name, content, dataset.sources, replace=replace)
    if is_changed:
        insert(
            connection,
            "ph_raw.datasets",
            dataset=name,
            accession=dataset.accession,
            platform=dataset.platform,
            title=dataset.title,
            n_samples=len(dataset.sample_ids),
            n_features=len(dataset.feature_ids),
            format=dataset.format,
            quantity=dataset.quantity,
            notes=list(dataset.notes),
            checksum=content,
            loaded_at=now(),
        )
        insert(connection, "ph_raw.dataset_attributes", dataset.attributes, dataset=name)
        insert(connection, "ph_raw.dataset_feature_attributes", dataset.feature_attributes, dataset=name)
        insert(connection, "ph_raw.feature_names", dataset.feature_names, dataset=name)
        resolve_new_names(connection)
        _save_values(connection, name, dataset)
        sync_attribute_views(connection)
    genes = mapping_note(connection, name, dataset)
    return Loaded("dataset", name, is_changed, _size(dataset), (*dataset.notes, *genes))


def _size(dataset: Dataset) -> str:
    return f"{len(dataset.sample_ids):,} samples, {len(dataset.feature_ids):,} features"


def _content_checksum(dataset: Dataset) -> str:
    """Of what was read, so that a file is the same whether it is gzipped or saved with semicolons."""
    tables = (dataset.attributes, dataset.feature_names)
    texts = [sorted(zip(*table.to_pydict().values(), strict=True), key=str) for table in tables]
    values = hashlib.sha256(np.ascontiguousarray(dataset.values).data).hexdigest()
    parts: list[object] = [dataset.sample_ids, dataset.feature_ids, sorted(dataset.controls), texts, values]
    # Each of these counts only where there is one, so that a plain table keeps the checksum that it has had.
    if dataset.quantity or dataset.feature_attributes.num_rows:
        parts += [dataset.quantity, dataset.feature_attributes.to_pydict()]
    if counters := sorted(filter(READ_COUNTER.fullmatch, dataset.controls)):
        parts.append(counters)
    return checksum(*parts)


def _save_values(connection: Connection, name: str, dataset: Dataset) -> None:
    n_samples = len(dataset.sample_ids)
    n_values = np.zeros(n_samples, dtype=np.int64)
    schema = pa.schema(
        {
            "feature_position": pa.int32(),
            "feature_id": pa.string(),
            "is_control": pa.bool_(),
            "measured": pa.list_(pa.float64()),
        }
    )

    def batches() -> Iterator[pa.RecordBatch]:
        height = max(1, _VALUES_PER_BATCH // n_samples)
        for start in range(0, len(dataset.feature_ids), height):
            ids, block = dataset.feature_ids[start : start + height], dataset.values[start : start + height]
            is_known = ~np.isnan(block)
            n_values[:] += np.isfinite(block).sum(axis=0)
            offsets = number_array(np.arange(0, block.size + 1, n_samples, dtype=np.int32))
            columns = [
                number_array(np.arange(start + 1, start + len(ids) + 1, dtype=np.int32)),
                text_array(ids),
                number_array(np.array([i in dataset.controls for i in ids])),
                pa.ListArray.from_arrays(offsets, number_array(np.ascontiguousarray(block), is_known)),
            ]
            yield pa.RecordBatch.from_arrays(columns, schema=schema)

    insert(
        connection,
        "ph_raw.dataset_features",
        pa.RecordBatchReader.from_batches(schema, batches()),
        dataset=name,
    )
    samples = {
        "sample_position": number_array(np.arange(1, n_samples + 1)),
        "sample_id": text_array(dataset.sample_ids),
        "n_values": number_array(n_values),
        "value_sum": number_array(dataset.library_sizes()),
    }
    insert(connection, "ph_raw.dataset_samples", pa.Table.from_pydict(samples), dataset=name)
