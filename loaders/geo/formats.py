"""Telling GEO's formats apart by their content."""

import re
from enum import Enum, auto
from pathlib import Path

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import Progress, read_chunks, read_head, refuse_web_page
from panelhouse.loaders.geo.lines import Lines
from panelhouse.loaders.geo.matrix import read_matrix
from panelhouse.loaders.geo.miniml import read_miniml
from panelhouse.loaders.geo.series import Series
from panelhouse.loaders.geo.soft import read_soft


class Format(Enum):
    ARCHIVE = auto()
    XML = auto()
    SOFT = auto()
    MATRIX = auto()
    COUNTS = auto()
    PLATFORM_TABLE = auto()
    OTHER = auto()


_LINE = rb"(?:\A(?:\xef\xbb\xbf)?|[\r\n])"
_SIGNS = {
    Format.ARCHIVE: rb"(?s)\A.{257}ustar",
    Format.XML: rb"<MINiML[\s>]",
    Format.SOFT: _LINE + rb"(?i:\^(?:DATABASE|SERIES|PLATFORM|SAMPLE|DATASET|Annotation)\b)",
    Format.MATRIX: _LINE + rb'(?i: *"?!(?:Series|Sample)_)',
    Format.COUNTS: _LINE + rb'"?GeneID"?\t"?GSM\d',
    Format.PLATFORM_TABLE: _LINE + rb'"?#ID = ',
}
_SIGN_BYTES = 1 << 16


def format_of(path: Path) -> Format:
    """The file's format. Empty files and web pages are refused."""
    refuse_web_page(path)
    head = read_head(path)[:_SIGN_BYTES]
    if not head:
        raise LoadError(f"{path} is empty. Download or copy it again.")
    return next((kind for kind, sign in _SIGNS.items() if re.search(sign, head)), Format.OTHER)


def read_series(path: Path, progress: Progress | None = None) -> list[Series]:
    """The samples that a file describes, by platform. For other files, the error gives the right command."""
    kind = format_of(path)
    if kind is Format.COUNTS:
        raise LoadError(
            f"{path} has counts but does not describe its samples. Give it beside its series: "
            f'panelhouse load geo SERIES --counts "{path}"'
        )
    if kind is Format.OTHER:
        raise LoadError(
            f"{path} is not a series matrix, SOFT or MINiML file as GEO writes them. If it is a plain table "
            f'of values, use: panelhouse load table "{path}" --name NAME'
        )
    series = []
    if kind in (Format.ARCHIVE, Format.XML):
        series = read_miniml(path, is_archive=kind is Format.ARCHIVE, progress=progress)
    elif kind in (Format.MATRIX, Format.SOFT):
        read = read_matrix if kind is Format.MATRIX else read_soft
        series = read(Lines(read_chunks(path, progress=progress), path))
    if not series:
        raise LoadError(
            f"{path} has no samples. If it describes a platform, give it beside a series: "
            f'panelhouse load geo SERIES --platform "{path}"'
        )
    return series
