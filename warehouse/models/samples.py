"""A file of new samples as a model's markers and covariates."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from panelhouse.analysis.arrays import column_blocks
from panelhouse.analysis.cohort import Samples
from panelhouse.analysis.locked.kinds import other_kind, other_kind_features
from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.locked.notes import OtherKind
from panelhouse.analysis.locked.plausibility import require_same_assay
from panelhouse.analysis.locked.records import Covariate
from panelhouse.analysis.notes import Note
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.vocabulary import Role, Scale
from panelhouse.commands.matching import Group, match, named_absent, projected
from panelhouse.errors import WarehouseError, listed
from panelhouse.inputs.keys import Keys
from panelhouse.loaders.geo import read_geo
from panelhouse.loaders.geo.formats import GeoFormat, format_of
from panelhouse.loaders.geo.platforms import as_feature_sheet
from panelhouse.loaders.records import Dataset
from panelhouse.loaders.tables import read_table
from panelhouse.models.filtering import filtered
from panelhouse.models.staging import Staged, staged
from panelhouse.notes import ReadFrom, Unreadable
from panelhouse.options.models import NewSamplesOptions
from panelhouse.options.shared import as_path
from panelhouse.rows import column

_EVERYONE = {"purpose": "case", "key": "sample_id", "comparison": "=", "pattern": "*"}
_MOST_PROBLEMS = 5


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
        as_path(each) if isinstance(each, str | os.PathLike) else each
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
    model: LockedModel, dataset: Dataset, options: NewSamplesOptions, gene_table: pa.Table | None = None
) -> tuple[Samples, list[Note]]:
    """The samples with the columns that the model reads, and what the user should know about the reading."""
    name, scale = dataset.sources[0].location, options.stated_scale
    given = {"age": options.age, "sex": options.sex}
    keys = [*filter(None, given.values()), *(covariate.key for covariate in model.covariates)]
    with staged(dataset, keys, gene_table) as file:
        converted = None if scale else _other_kind(file, model)
        scale = scale or (converted.value_kind.scale if converted else model.scale)
        if scale == model.scale:
            require_same_assay(name, model, dataset.values)
        groups = _match(file, model, dataset, name)
        covariates, problems = _read_covariates(file, model, given)
    samples = replace(_on_scale(dataset, scale, groups, model.reads.feature_ids), covariates=covariates)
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


def _on_scale(dataset: Dataset, scale: Scale, groups: Sequence[Group], feature_ids: Sequence[str]) -> Samples:
    """A column for each group of the file's features. Working in blocks spares a third copy of the values."""
    samples = Samples(
        dataset.sources[0].location,
        np.array(dataset.sample_ids),
        np.array(feature_ids, dtype=str),
        np.full((len(dataset.sample_ids), len(groups)), np.nan),
        library_sizes=dataset.library_sizes(),
        scale=scale,
    )
    for block in column_blocks(*samples.values.shape):
        used = list(dict.fromkeys(chain.from_iterable(groups[block])))
        if not used:
            continue
        values = Rescale(scale).in_place(dataset.values[used].T, samples.library_sizes)
        found = replace(samples, feature_ids=np.array([dataset.feature_ids[row] for row in used]), values=values)
        place = {row: position for position, row in enumerate(used)}
        own = [tuple(place[row] for row in group) for group in groups[block]]
        samples.values[:, block] = projected(found, own, feature_ids[block]).values
    return samples


def _other_kind(file: Staged, model: LockedModel) -> OtherKind | None:
    found = None if other_kind_features(model) is None else file.value_kind()
    return other_kind(model, *found) if found else None


def _match(file: Staged, model: LockedModel, dataset: Dataset, name: str) -> list[Group]:
    reads = model.reads
    spelling = _spelling(dataset.feature_ids, reads.feature_ids)
    assay = _Features(
        {spelling[f]: index for index, f in enumerate(dataset.feature_ids) if f not in dataset.controls},
        {spelling[feature]: genes for feature, genes in file.genes().items()},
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


def _spelling(headers: Sequence[str], feature_ids: Sequence[str]) -> dict[str, str]:
    """A header that was typed in other letter case counts as the model's feature, unless that is ambiguous."""
    known = set(feature_ids)
    by_folded = {feature.casefold(): feature for feature in feature_ids}
    n_alike = Counter(header.casefold() for header in headers)

    def spelled(header: str) -> str:
        is_settled = header in known or n_alike[header.casefold()] > 1
        return header if is_settled else by_folded.get(header.casefold(), header)

    return {header: spelled(header) for header in headers}


def _read_covariates(
    file: Staged, model: LockedModel, given: dict[str, str | None]
) -> tuple[dict[str, NDArray[Any]], list[Note]]:
    """Those that the file has, and the ages and sexes that could not be read."""
    keys = [(each, _key(file.keys, each, given.get(each.role))) for each in model.covariates]
    found = [(each, key) for each, key in keys if key]
    facts = {f"{each.role}_key": key for each, key in found if each.role != Role.OTHER}
    others = [key for each, key in found if each.role == Role.OTHER]
    preview, connection = file.define([_EVERYONE], others, **facts), file.connection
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
            problems += [Unreadable(sample, problem) for sample, problem in unread if problem][:_MOST_PROBLEMS]
        if covariate.levels:
            covariates[covariate.name] = np.array([value or "" for value in values])
        else:
            covariates[covariate.name] = np.array(values, float)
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
