"""MINiML: an XML description, in a tar archive with a headerless table for each sample and platform.

Nothing is extracted. A member's name is only ever a key to look up, never a path.
"""

import io
import tarfile
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.files import (
    BLOCK_BYTES,
    CutOffError,
    Progress,
    decode,
    gather,
    read_bytes,
    read_chunks,
)
from panelhouse.loaders.geo.lines import text_blocks
from panelhouse.loaders.geo.series import Fields, Platform, Series, check_ids, declared_rows, first
from panelhouse.loaders.geo.soft import platform_of
from panelhouse.loaders.geo.values import SampleTables, by_platform

# SOFT's name for each element.
_FIELDS = {
    "geo_accession": "Accession",
    "title": "Title",
    "submission_date": "Status/{*}Submission-Date",
    "channel_count": "Channel-Count",
    "description": "Description",
    "supplementary_file": "Supplementary-Data",
    "library_strategy": "Library-Strategy",
    "instrument_model": "Instrument-Model",
}
_CHANNEL_FIELDS = {"source_name": "Source", "organism": "Organism", "molecule": "Molecule", "label": "Label"}


def read_miniml(path: Path, *, is_archive: bool, progress: Progress | None = None) -> list[Series]:
    """The samples of an archive, or of its XML file alone, by platform."""
    root = _parse(_description(path) if is_archive else read_bytes(path), path)
    elements = root.findall("{*}Sample")
    limits.check_shape(path, samples=len(elements))
    check_ids([_id(element) for element in elements], "sample", path)
    samples = {_id(element): _fields(element) for element in elements}
    tables: dict[str, SampleTables] = defaultdict(lambda: SampleTables(path))
    platforms: dict[str, Platform] = {}
    owners = [*root.findall("{*}Platform"), *elements]
    for owner, chunks in _tables(owners, _members(path, progress) if is_archive else (), path):
        accession, blocks = _id(owner), text_blocks(chunks, path)
        header = _texts(owner, "Data-Table/{*}Column/{*}Name")
        if accession in samples:
            tables[first(samples[accession], "platform_id")].add(accession, header, blocks)
        elif header:
            declared = declared_rows(_fields(owner))
            platforms[accession] = platform_of(accession, header, gather(blocks, path), declared=declared, name=path)
    series = next(map(_fields, root.findall("{*}Series")), {})
    return [tables[gpl].series(series, group, platforms.get(gpl)) for gpl, group in by_platform(samples).items()]


def _tables(
    owners: list[Element], members: Iterable[tuple[str, Iterable[bytes]]], path: Path
) -> Iterator[tuple[Element, Iterable[bytes]]]:
    """Each sample or platform that has a table, inside the XML or beside it, with that table's bytes."""
    awaited = {}
    for owner in owners:
        if inside := owner.findtext("{*}Data-Table/{*}Internal-Data"):
            yield owner, [inside.encode()]
        elif names := _texts(owner, "Data-Table/{*}External-Data"):
            awaited[names[0]] = owner
    for name, chunks in members:
        if name in awaited:
            yield awaited.pop(name), chunks
    if absent := [name for name, owner in awaited.items() if owner.tag.endswith("Sample")]:
        raise LoadError(f"{path} lacks the tables {listed(absent)}. Give the whole archive, family.xml.tgz.")


class _Stream(io.RawIOBase):
    """Chunks as the file object that `tarfile` needs."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._chunk = io.BytesIO()

    def read(self, size: int = -1) -> bytes:
        if piece := self._chunk.read(size):
            return piece
        self._chunk = io.BytesIO(next(self._chunks, b""))
        return self._chunk.read(size)


def _members(path: Path, progress: Progress | None = None) -> Iterator[tuple[str, Iterator[bytes]]]:
    """The last part of the name, and the content, of each ordinary file in the archive."""

    def content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Iterator[bytes]:
        try:
            if file := archive.extractfile(member):
                yield from iter(partial(file.read, BLOCK_BYTES), b"")
        except tarfile.TarError:
            raise CutOffError(path, "the archive ends inside a file") from None

    chunks = read_chunks(path, progress=progress)
    try:
        with tarfile.open(fileobj=_Stream(chunks), mode="r|") as archive:
            for member in archive:
                limits.check_size(path, member.size, limits.MAX_HELD_BYTES, "a file in the archive")
                if member.isfile() and not member.issparse():
                    yield member.name.rpartition("/")[2], content(archive, member)
    except tarfile.TarError as error:
        raise CutOffError(path, f"the archive cannot be read ({error})") from None
    deque(chunks, maxlen=0)  # Reading to the end verifies gzip's CRC.


def _description(path: Path) -> bytes:
    for name, chunks in _members(path):
        if name.lower().endswith(".xml") and not name.startswith("._"):  # macOS adds `._` twins.
            return gather(chunks, path)
    raise LoadError(
        f"{path} is cut off, or an archive without a MINiML description. Raw files (RAW.tar) are not "
        "read: give the accession, the series matrix or family.xml.tgz."
    )


def _parse(content: bytes, path: Path) -> Element:
    text = decode(content).lstrip()
    if "<!DOCTYPE" in text:  # Only a document type can declare entities, which expand without bound.
        raise LoadError(f"{path} declares a document type, which MINiML never does. Download it again.")
    try:
        return fromstring(text)
    except ParseError as error:
        raise CutOffError(path, f"its XML cannot be read ({error})") from None


def _texts(element: Element, child: str) -> list[str]:
    return ["".join(found.itertext()).strip() for found in element.findall("{*}" + child)]


def _id(element: Element) -> str:
    return next(iter(_texts(element, "Accession")), element.get("iid", ""))


def _fields(element: Element) -> Fields:
    fields = {name: _texts(element, child) for name, child in _FIELDS.items()}
    fields["description"] = [line.strip() for text in fields["description"] for line in text.splitlines()]
    fields["platform_id"] = [found.get("ref", "") for found in element.findall("{*}Platform-Ref")]
    fields["data_row_count"] = [found.get("rows", "") for found in element.findall("{*}Data-Table/*[@rows]")]
    for number, channel in enumerate(element.findall("{*}Channel"), 1):
        fields |= {f"{name}_ch{number}": _texts(channel, child) for name, child in _CHANNEL_FIELDS.items()}
        fields[f"characteristics_ch{number}"] = [
            f"{found.get('tag')}: {line}" if found.get("tag") else line
            for found in channel.findall("{*}Characteristics")
            for line in (found.text or "").strip().splitlines()
        ]
    return fields
