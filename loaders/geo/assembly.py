"""From a series, as read, to a dataset: attributes, gene names, controls and what the user should know."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from panelhouse.loaders.arrays import number_array
from panelhouse.loaders.codes import find_codes, without_codes
from panelhouse.loaders.errors import listed
from panelhouse.loaders.gaps import below_detection_notes
from panelhouse.loaders.genes.annotation import control_ids, feature_annotation, names_from_ids
from panelhouse.loaders.geo import addresses
from panelhouse.loaders.geo.attributes import attribute_table
from panelhouse.loaders.geo.platforms import is_foreign
from panelhouse.loaders.geo.series import Platform, Series, first
from panelhouse.loaders.records import FEATURE_NAMES, Dataset, Source

_PROBE = re.compile(r"\d+(_[a-z])?_(at|st)|ILMN_\d+|A_\d+_P\d+|cg\d+|\d+")


def assemble(series: Series, platforms: list[Platform], sources: tuple[Source, ...]) -> Dataset:
    """The dataset of `series`, whose features `platforms` describe."""
    if series.feature_ids:
        series = _without_empty_samples(_without_codes(_without_infinities(series)))
    names, controls, notes = _annotation(series, platforms)
    # A table of counts has been read as any table is, and has this note already.
    below = [] if series.genes else below_detection_notes(series.values)
    attributes, unknown = attribute_table(series.samples)
    return Dataset(
        sample_ids=list(series.samples),
        feature_ids=series.feature_ids,
        values=series.values,
        attributes=attributes,
        feature_names=names,
        controls=controls,
        accession=series.accession,
        platform=series.platform_id,
        title=first(series.fields, "title") or None,
        sources=sources,
        notes=(*series.notes, *below, *unknown, *(notes if series.feature_ids else [_where_values_are(series)])),
    )


def _without_infinities(series: Series) -> Series:
    """An infinite value is the logarithm of zero or a division by it, and not a measurement."""
    is_infinite = np.isposinf(series.values)
    if not (count := np.count_nonzero(is_infinite)):
        return series
    series.values[is_infinite] = np.nan
    return replace(series, notes=(*series.notes, f"Infinite values were loaded as missing: {count:,}."))


def _without_codes(series: Series) -> Series:
    return replace(series, notes=(*series.notes, *without_codes(series.values, find_codes(series.values))))


def _without_empty_samples(series: Series) -> Series:
    """A sample without a single value would be imputed whole, and then counted as an observation."""
    values, ids = series.values, list(series.samples)
    empty = [ids[column] for column in np.flatnonzero(np.isnan(values[0])) if np.isnan(values[:, column]).all()]
    if len(empty) == len(ids):
        return replace(series, feature_ids=[], values=values[:0].copy())
    if not empty:
        return series
    kept = np.flatnonzero(~np.isin(ids, empty))
    narrow = values.reshape(-1)[: len(values) * len(kept)].reshape(-1, len(kept))
    for row in range(len(values)):  # In place, since the matrix may not fit in memory twice.
        narrow[row] = values[row, kept]
    note = f"Samples without any value were left out: {listed(empty)}."
    samples = {ids[column]: series.samples[ids[column]] for column in kept}
    return replace(series, samples=samples, values=narrow, notes=(*series.notes, note))


def _annotation(series: Series, platforms: list[Platform]) -> tuple[pa.Table, frozenset[str], list[str]]:
    """Gene names, controls and notes."""
    controls = control_ids(series.feature_ids)
    tables = []
    notes: list[str] = []
    unlisted = set(series.feature_ids)
    for platform in platforms:
        ids = platform.table.column(0).to_pylist()
        rows = platform.table.filter(number_array(np.array([feature_id in unlisted for feature_id in ids], bool)))
        unlisted.difference_update(ids)
        names, marked = feature_annotation(rows, rows.column_names[0])
        tables.append(names)
        controls |= marked
        notes += platform.notes
        if is_foreign(platform, series):
            notes.append(f"The series is on {series.platform_id}; genes are those of its ids on {platform.accession}.")
    if platforms and unlisted:
        notes.append(f"The platform table lacks {len(unlisted):,} of the {len(series.feature_ids):,} features.")
    if series.genes and not any(tables):
        tables, controls = [series.genes[0]], controls | series.genes[1]
    elif not any(tables) and _may_be_genes(series):
        tables = [names_from_ids(series.feature_ids)]
    if not any(tables):
        notes.append(_no_genes(series, has_table=bool(platforms or series.genes)))
    elif (organism := first(next(iter(series.samples.values())), "organism_ch1")) not in ("", "Homo sapiens"):
        notes.append(f"The samples are of {organism}. Their genes get the human symbols of the same name.")
    batches = [batch for table in tables for batch in table.to_batches()]
    return pa.Table.from_batches(batches, FEATURE_NAMES), frozenset(controls), notes


def _may_be_genes(series: Series) -> bool:
    """An array maker's probe ids name no genes, and are not worth loading the gene table for."""
    sample = series.feature_ids[:: len(series.feature_ids) // 100 + 1]
    return 2 * len(list(filter(_PROBE.fullmatch, sample))) < len(sample)


def _no_genes(series: Series, *, has_table: bool) -> str:
    if has_table:
        return "The features have no gene names. For those, give --platform a table of ids and genes."
    platform = series.platform_id or ""
    where = f" from {addresses.platform_table(platform)}" if addresses.is_accession(platform, "GPL") else ""
    return f"The file lacks the platform table, so features have no gene names. Give --platform the table{where}"


def _where_values_are(series: Series) -> str:
    note = "The series has no values in this file, only samples."
    accession = series.accession or ""
    is_series = addresses.is_accession(accession, "GSE")
    if is_series and series.has_ncbi_counts:
        note += f" NCBI's counts, if it has made them, are at {addresses.counts(accession)} ."
    files = [
        re.sub(r"^ftp://(?=ftp\.ncbi\.)", "https://", file)
        for fields in (series.fields, *series.samples.values())
        for field, values in fields.items()
        if field.startswith("supplementary_file")
        for file in values
        if "://" in file
    ]
    if files:
        note += f" The submitter's files are {' '.join(files[:5])} ."
    elif is_series:
        note += f" The submitter's files are listed at {addresses.page(accession)} ."
    return note + " Load the series again with --counts FILE and --replace, or the file with `load table`."
