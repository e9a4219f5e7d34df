"""A file of new samples as a model's markers and covariates.

The file is loaded into a warehouse in memory, so that its genes, ages and sexes are read as a cohort's are.
"""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from panelhouse.analysis.cohort import Samples
from panelhouse.analysis.locked.kinds import other_kind, other_kind_features
from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.locked.notes import OtherKind
from panelhouse.analysis.locked.plausibility import require_same_assay
from panelhouse.analysis.locked.records import Covariate
from panelhouse.analysis.notes import Note
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.vocabulary import Role, Scale, ValueKind
from panelhouse.commands.matching import Group, match, named_absent, projected
from panelhouse.errors import WarehouseError, listed
from panelhouse.inputs.datasets import save_dataset
from panelhouse.inputs.keys import Keys
from panelhouse.loaders.geo import read_geo
from panelhouse.loaders.geo.formats import GeoFormat, format_of
from panelhouse.loaders.geo.platforms import as_feature_sheet
from panelhouse.loaders.records import Dataset
from panelhouse.loaders.tables import read_table
from panelhouse.marts.preview import Preview
from panelhouse.models.filtering import filtered
from panelhouse.notes import ReadFrom, Unreadable
from panelhouse.options.models import NewSamplesOptions
from panelhouse.rows import column, insert
from panelhouse.schema.migration import create_for_loading
from panelhouse.store import Connection

_NEW = "file"


@dataclass(frozen=True)
class _Features:
    """The features of a file."""

    columns: dict[str, int]
    genes: dict[str, tuple[str, ...]]


def read_file(model: LockedModel, options: NewSamplesOptions) -> Dataset:
    """The samples that `where` keeps."""
    dataset = _read_all(model, options)
    return filtered(dataset, options.where) if options.where else dataset


def _read_all(model: LockedModel, options: NewSamplesOptions) -> Dataset:
    """A table in any layout, or a GEO series, whose platform is `features`."""
    source, samples, features = (
        Path(each).expanduser() if isinstance(each, str | os.PathLike) else each
        for each in (options.source, options.samples, options.features)
    )
    is_file = isinstance(source, Path) and not source.is_dir()
    if is_file and format_of(source) in (GeoFormat.MATRIX, GeoFormat.SOFT, GeoFormat.XML, GeoFormat.ARCHIVE):
        if samples is not None or options.sheet is not None:
            raise WarehouseError(
                f"{source} is a GEO file and describes its own samples. Leave out --samples and --sheet."
            )
        datasets = read_geo(source, platform=features)
        return max(datasets, key=lambda dataset: len(set(model.feature_ids).intersection(dataset.feature_ids)))
    expected = {name for marker in model.markers for name in (marker.feature_id, *marker.genes)}
    return read_table(
        source,
        format=options.format,
        sheet=options.sheet,
        samples=samples,
        features=as_feature_sheet(features),
        columns=options.columns,
        missing=options.missing,
        repeated=options.repeated,
        long=options.long,
        orientation=options.orientation,
        expected_features=expected,
    )


def as_samples(
    model: LockedModel,
    dataset: Dataset,
    *,
    scale: Scale | None,
    keys: dict[str, str | None],
    gene_table: pa.Table | None,
) -> tuple[Samples, list[Note]]:
    """The samples with the columns that the model reads, and what the user should know about the reading."""
    name = dataset.sources[0].location
    with duckdb.connect() as connection:
        create_for_loading(connection)
        if gene_table is not None:
            connection.from_arrow(gene_table).insert_into("ph_raw.gene_table_rows")
        save_dataset(connection, _NEW, dataset, replace=False)
        converted = None if scale else _other_kind(connection, model)
        scale = scale or (converted.value_kind.scale if converted else model.scale)
        if scale == model.scale:
            require_same_assay(name, model, dataset.values)
        groups = _match(connection, model, dataset, name)
        covariates, problems = _read_covariates(connection, model, keys)
    used = sorted({index for group in groups for index in group})
    library_sizes = dataset.library_sizes()
    values = Rescale(scale).in_place(dataset.values[used].T, library_sizes)
    found = Samples(
        name,
        np.array(dataset.sample_ids),
        np.array(dataset.feature_ids)[used],
        values,
        covariates=covariates,
        library_sizes=library_sizes,
        scale=scale,
    )
    place = {index: position for position, index in enumerate(used)}
    samples = projected(found, [tuple(place[index] for index in group) for group in groups], model.reads.feature_ids)
    columns = model.model.pipeline.columns
    markers = samples.columns(columns)
    empty = markers.feature_ids[np.isnan(markers.values).all(axis=0) & ~model.may_be_blank].tolist()
    if empty:
        raise WarehouseError(f"{name} has no value for {listed(empty)}. The model needs each of its markers.")
    notes: list[Note] = [converted] if converted and scale != model.scale else []
    for feature, column_of_marker in zip(model.feature_ids, columns, strict=True):
        stand_ins = tuple(dataset.feature_ids[index] for index in groups[column_of_marker])
        if stand_ins != (feature,):
            notes.append(ReadFrom(feature, stand_ins))
    return samples, [*notes, *problems]


def _other_kind(connection: Connection, model: LockedModel) -> OtherKind | None:
    """By the rule that gives a cohort its scale."""
    if other_kind_features(model) is None:
        return None
    preview = Preview(connection, _NEW)
    kinds = (
        f"({preview.macro('value_kinds')('cells', 'dataset')}) as shown join ph_raw.datasets as loaded using (dataset)"
    )
    kind = f"coalesce({preview.macro('stated_kind')('quantity')}, kind)"
    cells = "select dataset, feature_id, unnest(measured) as measured from ph_raw.dataset_features where not is_control"
    found = connection.execute(f"with cells as ({cells}) select {kind}, shown.n_features from {kinds}").fetchone()
    return other_kind(model, ValueKind(found[0]), found[1]) if found else None


def _match(connection: Connection, model: LockedModel, dataset: Dataset, name: str) -> list[Group]:
    """A header that was typed in other letter case counts as the marker's id, unless that is ambiguous."""
    reads = model.reads
    own = {feature.casefold(): feature for feature in reads.feature_ids}
    folded = Counter(feature.casefold() for feature in dataset.feature_ids)
    known = set(reads.feature_ids)
    spelling = {
        feature: own.get(feature.casefold(), feature)
        if folded[feature.casefold()] == 1 and feature not in known
        else feature
        for feature in dataset.feature_ids
    }
    rows = connection.execute("select feature_id, list(gene_symbol) from feature_genes group by 1").fetchall()
    assay = _Features(
        {spelling[f]: index for index, f in enumerate(dataset.feature_ids) if f not in dataset.controls},
        {spelling[feature]: tuple(genes) for feature, genes in rows},
    )
    genes = {feature: of_it for feature, of_it in zip(reads.feature_ids, reads.genes, strict=True) if of_it}
    groups = match(reads.feature_ids, genes, assay)
    absent = named_absent(model.feature_ids, genes, [groups[index] for index in model.model.pipeline.columns])
    if absent:
        raise WarehouseError(
            f"{name} lacks {len(absent)} of the model's {len(model.markers)} markers: {listed(absent)}. "
            "Markers are matched by id or by gene: name them so in the file, or give their genes with --features."
        )
    return groups


def _read_covariates(
    connection: Connection, model: LockedModel, given: dict[str, str | None]
) -> tuple[dict[str, NDArray[Any]], list[Note]]:
    """Those that the file has, and the ages and sexes that could not be read."""
    keys = Keys(connection, _NEW, set(), remedy="Give it in the file, or with --samples.")
    found = [(each, key) for each in model.covariates if (key := _key(keys, each, given.get(each.role)))]
    facts = {f"{each.role}_key": key for each, key in found if each.role != Role.OTHER}
    others = [key for each, key in found if each.role == Role.OTHER]
    insert(connection, "ph_raw.cohort_definitions", cohort=_NEW, dataset=_NEW, covariate_keys=others, **facts)
    insert(connection, "ph_raw.cohort_rules", cohort=_NEW, purpose="case", key="sample_id", pattern="*", comparison="=")
    preview = Preview(connection, _NEW)
    in_order = "join ph_raw.dataset_samples using (sample_id)"
    covariates = {}
    problems: list[Note] = []
    for covariate, key in found:
        if covariate.role == Role.OTHER:
            written = f"lower({preview.macro('unless_unknown')('value')})"
            read = written if covariate.levels else preview.macro("as_number")(written)
            query = f"select {read} from {preview.table('int_cohort_attributes')} {in_order} where key = ?"
            values = column(connection, f"{query} order by sample_position", key)
        else:
            rows = f"from {preview.table('int_sample_facts')} {in_order} order by sample_position"
            values = column(connection, f"select {covariate.role} {rows}")
            unread = connection.execute(f"select sample_id, {covariate.role}_problem {rows}").fetchall()
            problems += [Unreadable(sample, problem) for sample, problem in unread if problem][:5]
        covariates[covariate.name] = (
            np.array([v or "" for v in values]) if covariate.levels else np.array(values, float)
        )
    return covariates, problems


def _key(keys: Keys, covariate: Covariate, given: str | None) -> str | None:
    """The attribute that was asked for, else the one that training read, else the usual one."""
    if given:
        return keys.named(given)
    if covariate.role == Role.BATCH:
        return None
    try:
        return keys.named(covariate.key)
    except WarehouseError:
        return None if covariate.role == Role.OTHER else keys.usual(covariate.role, label="sample_id")
