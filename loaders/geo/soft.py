"""SOFT files: series families, curated datasets (GDS) and platforms.

GEOparse reads the descriptions. The tables are streamed past it, since it would hold them all as text and
guess their types, which turns the feature `007` into 7 and the gene `NA` into a gap.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.files import CutOffError, decode, gather
from panelhouse.loaders.geo.cells import Layout, parse_text
from panelhouse.loaders.geo.lines import Lines
from panelhouse.loaders.geo.series import (
    Fields,
    Platform,
    Series,
    check_ids,
    declared_rows,
    first,
    shortfall,
)
from panelhouse.loaders.geo.values import SampleTables, by_platform, read_wide_table

_HIDDEN = "\ud800"  # No decoded text holds a lone surrogate.
_TABLE_BEGIN = re.compile(rb"(?i)!\w+_table_begin")
_GDS_COLUMN = re.compile(r"#(GSM\d+) = (?:Value for GSM\d+:)?(.*)")


@dataclass(frozen=True)
class _Entity:
    """A `^` line and what follows it. `rows` is None without a table, and lasts until the next entity."""

    kind: str
    accession: str
    fields: Fields
    comments: list[str]
    header: list[str]
    rows: Iterator[bytes] | None


def _entities(lines: Lines) -> Iterator[_Entity]:
    held: list[bytes] = []
    for line in lines:
        if line.startswith(b"^"):
            if held:
                yield _entity(held, lines, has_table=False)
            held = [line]
        elif held and _TABLE_BEGIN.match(line):
            entity = _entity(held, lines, has_table=True)
            yield entity
            deque(entity.rows or (), maxlen=0)
            held = []
        elif held:
            held.append(line)
    if held:
        yield _entity(held, lines, has_table=False)


def _entity(held: list[bytes], lines: Lines, *, has_table: bool) -> _Entity:
    from GEOparse.GEOparse import parse_metadata

    opening, *texts = decode(b"\n".join(held)).split("\n")
    kind, _, accession = (part.strip() for part in opening[1:].partition("="))
    # GEOparse deletes whatever looks like a tag, also inside a value, so later `!`s are hidden from it.
    parsed = parse_metadata(text[:1] + text[1:].replace("!", _HIDDEN) for text in texts)
    fields = {key.lower(): [v.replace(_HIDDEN, "!") for v in values] for key, values in parsed.items()}
    comments = [text for text in texts if text.startswith("#")]
    header = lines.header() if has_table else []
    rows = lines.table(f"the table of {accession or kind}") if has_table else None
    return _Entity(kind.upper(), accession, fields, comments, header, rows)


def platform_of(accession: str, header: list[str], rows: bytes, *, declared: int, name: object) -> Platform:
    """A platform from the rows of its table."""
    table = parse_text(rows, Layout(f"{name}, table of {accession}", header, is_ragged=True))
    limits.check_shape(name, features=len(table))
    return Platform(accession or None, table, shortfall(f"The table of {accession}", len(table), declared))


def _platform(entity: _Entity, name: object) -> Platform | None:
    if not entity.header or entity.rows is None:
        return None
    accession = entity.accession or first(entity.fields, "platform")
    rows = gather(entity.rows, name)
    return platform_of(accession, entity.header, rows, declared=declared_rows(entity.fields), name=name)


def read_soft_platforms(lines: Lines) -> list[Platform]:
    """The platform tables of a platform file, an annotation file or a family."""
    platforms = []
    for entity in _entities(lines):
        if entity.kind in ("PLATFORM", "ANNOTATION") and (platform := _platform(entity, lines.name)):
            platforms.append(platform)
        elif entity.kind == "SAMPLE" and platforms:
            break
    return platforms


def read_soft(lines: Lines) -> list[Series]:
    """The samples of a family or a curated dataset, by platform; nothing if the file has only a platform."""
    fields: Fields = {}
    samples: dict[str, Fields] = {}
    platforms: dict[str, Platform | None] = {}
    tables: dict[str, SampleTables] = defaultdict(lambda: SampleTables(lines.name))
    entities = _entities(lines)
    tabled: set[str] = set()
    for entity in entities:
        if entity.kind == "DATASET":
            return [_read_curated([entity], entities, lines.name)]
        if entity.kind == "SERIES":
            if fields:
                raise LoadError(f"{lines.name} holds several series. Load each by its accession.")
            fields = {**entity.fields, "geo_accession": [entity.accession]}
        elif entity.kind == "PLATFORM":
            platforms[entity.accession] = _platform(entity, lines.name)
        elif entity.kind == "SAMPLE":
            if entity.accession in samples or not entity.accession:
                check_ids([*samples, entity.accession], "sample", lines.name)
            samples[entity.accession] = entity.fields
            if entity.rows is not None:
                tables[first(entity.fields, "platform_id")].add(entity.accession, entity.header, entity.rows)
                tabled.add(entity.accession)
    _check_whole(fields, samples, tabled, lines.name)
    return [tables[gpl].series(fields, group, platforms.get(gpl)) for gpl, group in by_platform(samples).items()]


def _check_whole(fields: Fields, samples: dict[str, Fields], tabled: set[str], name: object) -> None:
    """SOFT has no closing line, so a cut shows only in what was announced and did not come."""
    if absent := [sample_id for sample_id in fields.get("sample_id", ()) if sample_id not in samples]:
        raise CutOffError(name, f"it lacks the samples {listed(absent)}, which the family SOFT file has")
    if fields and not samples:
        raise LoadError(
            f"{name} describes a series that lists no samples, as a reanalysis of other series does. "
            "Load those series, or the submitter's table with `load table`. If GEO shows samples, download it again."
        )
    if samples and (last_id := next(reversed(samples))) not in tabled:
        last, earliest = samples[last_id], next(iter(samples.values()))
        if (tabled and declared_rows(last)) or any(
            first(earliest, field) and not first(last, field) for field in ("platform_id", "data_row_count")
        ):
            raise CutOffError(name, f"it ends inside the sample {last_id}")


def _read_curated(seen: list[_Entity], entities: Iterator[_Entity], name: object) -> Series:
    """A GDS: subsets name the samples' groups, and one table has the values and the genes."""
    while seen[-1].rows is None:
        if (entity := next(entities, None)) is None:
            raise CutOffError(name, "it ends before its table of values")
        seen.append(entity)
    about, table = seen[0], seen[-1]
    rows = gather(table.rows or (), name)
    deque(entities, maxlen=0)
    columns = [position for position, column in enumerate(table.header) if position and column.startswith("GSM")]
    sample_ids = [table.header[position] for position in columns]
    if not sample_ids:
        raise LoadError(f"{name}: the table of {about.accession} has no GSM columns. Download it again.")
    check_ids(sample_ids, "sample", name)
    has_symbols = "gene symbol" in map(str.lower, table.header)
    header = [column if has_symbols or column != "IDENTIFIER" else "Gene symbol" for column in table.header]
    layout = Layout(str(name), header, columns, is_ragged=True)
    feature_ids, values = read_wide_table([rows], layout)
    declared = declared_rows({"data_row_count": about.fields.get("feature_count", [])})
    return Series(
        {"geo_accession": [about.accession], "title": about.fields.get("title", [])},
        _curated_samples(sample_ids, seen),
        feature_ids,
        values,
        Platform(first(about.fields, "platform") or None, parse_text(rows, layout)),
        shortfall("The table of values", len(feature_ids), declared),
    )


def _curated_samples(sample_ids: list[str], entities: list[_Entity]) -> dict[str, Fields]:
    about = entities[0].fields
    common = {"platform_id": about.get("platform", []), "organism_ch1": about.get("sample_organism", [])}
    samples = {sample_id: {**common, "characteristics_ch1": []} for sample_id in sample_ids}
    for entity in entities:
        for match in filter(None, map(_GDS_COLUMN.match, entity.comments)):
            title, *sources = (part.strip() for part in re.split(r"; src\d?:", match[2]))
            channels = {f"source_name_ch{number}": [source] for number, source in enumerate(sources, 1)}
            samples.get(match[1], {}).update(title=[title], **channels)
        if entity.kind == "SUBSET":
            group = f"{first(entity.fields, 'type')}: {first(entity.fields, 'description')}"
            for sample_id in ",".join(entity.fields.get("sample_id", ())).split(","):
                if sample := samples.get(sample_id.strip()):
                    sample["characteristics_ch1"].append(group)
    return samples
