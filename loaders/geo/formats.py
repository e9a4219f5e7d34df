"""Telling GEO's formats apart by their content."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import Progress, decode, read_chunks, read_head, refuse_web_page
from panelhouse.loaders.geo.lines import Lines
from panelhouse.loaders.geo.matrix import read_matrix
from panelhouse.loaders.geo.miniml import read_miniml
from panelhouse.loaders.geo.series import Series
from panelhouse.loaders.geo.soft import read_soft


class GeoFormat(Enum):
    ARCHIVE = auto()
    XML = auto()
    SOFT = auto()
    MATRIX = auto()
    COUNTS = auto()
    PLATFORM_TABLE = auto()
    OTHER = auto()


_LINE = r"(?:\A|[\r\n])"
_SIGNS = {
    GeoFormat.XML: r"<MINiML[\s>]",
    GeoFormat.SOFT: _LINE + r"(?i:\^(?:DATABASE|SERIES|PLATFORM|SAMPLE|DATASET|Annotation)\b)",
    GeoFormat.MATRIX: _LINE + r'(?i: *"?!(?:Series|Sample)_)',
    GeoFormat.COUNTS: _LINE + r'"?GeneID"?\t"?GSM\d',
    GeoFormat.PLATFORM_TABLE: _LINE + r'"?#ID = ',
}
_SIGN_BYTES = 1 << 16
_FIRST_FIELD = re.compile(r'(?i)!(?:series|sample)_\w+"? *([\t,;])')


def format_of(path: Path) -> GeoFormat:
    """The file's format. Empty files and web pages are refused."""
    refuse_web_page(path)
    head = read_head(path)[:_SIGN_BYTES]
    if not head:
        raise LoadError(f"{path} is empty. Download or copy it again.")
    if head.startswith(b"ustar", 257):
        return GeoFormat.ARCHIVE
    text = decode(head)
    return next((kind for kind, sign in _SIGNS.items() if re.search(sign, text)), GeoFormat.OTHER)


def _matrix_chunks(path: Path, progress: Progress | None) -> Iterator[bytes]:
    """A series matrix as GEO writes it is streamed; one that was saved another way is first rewritten."""
    head = read_head(path)[:_SIGN_BYTES]
    field = _FIRST_FIELD.search(decode(head))
    if not field or (field[1] == "\t" and field[0].encode() in head):
        return read_chunks(path, progress=progress)
    from panelhouse.loaders.geo.resaved import with_tabs

    return with_tabs(path, field[1])


def read_series(path: Path, progress: Progress | None = None) -> list[Series]:
    """The samples that a file describes, by platform. For other files, the error gives the right command."""
    kind = format_of(path)
    if kind is GeoFormat.COUNTS:
        raise LoadError(
            f"{path} has counts but does not describe its samples. Give it beside its series: "
            f'panelhouse load geo SERIES --counts "{path}"'
        )
    if kind is GeoFormat.OTHER:
        raise LoadError(
            f"{path} is not a series matrix, SOFT or MINiML file as GEO writes them. If it is a plain table "
            f'of values, use: panelhouse load table "{path}" --name NAME'
        )
    series = []
    if kind in (GeoFormat.ARCHIVE, GeoFormat.XML):
        series = read_miniml(path, is_archive=kind is GeoFormat.ARCHIVE, progress=progress)
    elif kind is GeoFormat.MATRIX:
        series = read_matrix(Lines(_matrix_chunks(path, progress), path))
    elif kind is GeoFormat.SOFT:
        series = read_soft(Lines(read_chunks(path, progress=progress), path))
    if not series:
        raise LoadError(
            f"{path} has no samples. If it describes a platform, give it beside a series: "
            f'panelhouse load geo SERIES --platform "{path}"'
        )
    return series
