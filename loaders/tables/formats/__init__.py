"""The registry of formats. A file is read by the first that recognises it, or by the one that --format names."""

from dataclasses import replace

from panelhouse.loaders.choices import FormatName
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.diann import DiaNn
from panelhouse.loaders.tables.formats.featurecounts import FeatureCounts
from panelhouse.loaders.tables.formats.format import Format, Plain
from panelhouse.loaders.tables.formats.fragpipe import FragPipe
from panelhouse.loaders.tables.formats.gct import Gct
from panelhouse.loaders.tables.formats.genomestudio import GenomeStudio
from panelhouse.loaders.tables.formats.htseq import HtSeq
from panelhouse.loaders.tables.formats.maxquant import MaxQuant
from panelhouse.loaders.tables.formats.metaphlan import MetaPhlAn
from panelhouse.loaders.tables.formats.mwtab import MwTab
from panelhouse.loaders.tables.formats.mzmine import MzMine
from panelhouse.loaders.tables.formats.olink import Olink
from panelhouse.loaders.tables.formats.perseus import Perseus
from panelhouse.loaders.tables.formats.proteome_discoverer import ProteomeDiscoverer
from panelhouse.loaders.tables.formats.salmon import Salmon
from panelhouse.loaders.tables.formats.somascan import SomaScan
from panelhouse.loaders.tables.formats.spectronaut import Spectronaut
from panelhouse.loaders.tables.formats.star import Star
from panelhouse.loaders.tables.formats.unread import refuse_unread
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request

__all__ = ["FORMATS", "Format", "add_format", "format_named", "read_file"]

_BUILT_IN = (
    MwTab, Gct, SomaScan, Olink, Perseus, MaxQuant, FragPipe, DiaNn, Spectronaut, ProteomeDiscoverer, GenomeStudio,
    MzMine, MetaPhlAn, FeatureCounts, Salmon, Star, HtSeq, Plain,
)  # fmt: skip
_BY_NAME = {format.name: format for format in _BUILT_IN}
FORMATS: dict[str, Format] = {name: _BY_NAME[name]() for name in FormatName}


def add_format(format: type[Format]) -> type[Format]:
    """Register a format for this process. It can be used as a decorator."""
    FORMATS[format.name] = format()
    return format


def format_named(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise LoadError(f"Unknown format '{name}'. Choose from {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]


def read_file(file: TableFile, name: str | None, request: Request) -> tuple[Matrix, str]:
    """The file's matrix, and the name of the format that it was read as."""
    refuse_unread(file)
    format = format_named(name) if name else _recognised(file, request)
    if isinstance(format, Plain):
        return format.read(file, request), format.name
    try:
        matrix = format.read(file, request)
    except LoadError as error:
        raise LoadError(f"{error} It was read as {format.title}; --format {Plain.name} reads any table.") from None
    titles = {"title": dict(zip(matrix.sample_ids, matrix.sample_ids, strict=True))}
    notes = (f"Read as {format.title}.", *matrix.notes)
    return replace(matrix, facts=titles | matrix.facts, notes=notes), format.name


def _recognised(file: TableFile, request: Request) -> Format:
    plain = FORMATS[Plain.name]
    return plain if request.long else next((each for each in FORMATS.values() if each.recognises(file)), plain)
