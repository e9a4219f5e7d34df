"""Platform files, and which of their tables describe a series."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from panelhouse.loaders.arrays import text_array
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.files import Progress, gather, read_chunks, source_of
from panelhouse.loaders.genes.annotation import telling_columns
from panelhouse.loaders.geo.formats import GeoFormat, format_of, read_series
from panelhouse.loaders.geo.lines import Lines
from panelhouse.loaders.geo.series import Platform, Series
from panelhouse.loaders.geo.soft import platform_of, read_soft_platforms


def read_platforms(path: Path, feature_ids: list[str], progress: Progress | None) -> list[Platform]:
    """The tables of a platform, annotation or family file, or a plain table of `feature_ids`."""
    kind = format_of(path)
    lines = Lines(read_chunks(path, progress=progress), path)
    platforms = []
    if kind is GeoFormat.SOFT:
        platforms = read_soft_platforms(lines)
    elif kind in (GeoFormat.ARCHIVE, GeoFormat.XML):
        platforms = [series.platform for series in read_series(path, progress) if series.platform]
    elif kind is GeoFormat.PLATFORM_TABLE:
        while (header := lines.header()) and header[0].startswith("#"):
            pass
        if header:
            platforms = [platform_of("", header, gather(lines.rest(), path), declared=0, name=path)]
    elif kind is GeoFormat.OTHER:
        platforms = [Platform(None, _plain_table(path, feature_ids))]
    if not platforms:
        raise LoadError(
            f"{path} holds no platform table. Give a GPL's SOFT or .annot file, a family file, "
            "or a table of feature ids and genes."
        )
    return platforms


def as_feature_sheet(source: Any) -> Any:
    """The table of a GEO platform file, opened as a feature sheet. Anything else is returned as it is."""
    if not isinstance(source, Path) or format_of(source) in (GeoFormat.OTHER, GeoFormat.COUNTS):
        return source
    from panelhouse.loaders.tables.frames import read_arrow
    from panelhouse.loaders.tables.sources import Opened

    first, *others = read_platforms(source, [], None)
    if others:
        accessions = listed([platform.accession or "" for platform in (first, *others)])
        raise LoadError(f"{source} has several platforms, {accessions}. Give the file of the table's own platform.")
    return Opened(
        read_arrow(first.table.select(telling_columns(first.table.column_names)), str(source)),
        source_of(source),
        first.notes,
    )


def _plain_table(path: Path, feature_ids: list[str]) -> pa.Table:
    from panelhouse.loaders.tables.joining import keyed_sheet
    from panelhouse.loaders.tables.sources import open_table

    keys, sheet, _ = keyed_sheet(open_table(path).grid, list(dict.fromkeys(feature_ids)), "feature")
    return sheet.table().add_column(0, "\0", text_array(keys))


def fitting(platforms: list[Platform], series: Series) -> list[Platform]:
    """The series' own platform, or else those that share its feature ids, as related arrays do.

    Serial numbers do not count across platforms: feature 17 of one has nothing to do with 17 of another.
    """
    own = [platform for platform in platforms if platform.accession == series.platform_id]
    features = set(series.feature_ids)
    return [
        platform
        for platform in own or platforms
        if any(
            feature_id in features and not (is_foreign(platform, series) and feature_id.isdecimal())
            for feature_id in platform.table.column(0).to_pylist()
        )
    ]


def is_foreign(platform: Platform, series: Series) -> bool:
    """Whether the table is known to be that of another platform than the series'."""
    return bool(platform.accession and series.platform_id and platform.accession != series.platform_id)


def misfit(path: Path, platforms: list[Platform], series: Series) -> LoadError:
    """The error for a platform file that describes none of the features."""
    given = platforms[0]
    return LoadError(
        f"{path} ({given.accession or 'ids'}: {listed(given.table.column(0)[:3].to_pylist())}) does not "
        f"describe the features ({series.platform_id or 'ids'}: {listed(series.feature_ids[:3])}). "
        "Give the file of the series' own platform."
    )
