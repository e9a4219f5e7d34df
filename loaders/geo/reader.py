"""An accession or a file, with its platform and counts, to one dataset for each platform."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import Progress, source_of
from panelhouse.loaders.geo import addresses
from panelhouse.loaders.geo.assembly import assemble
from panelhouse.loaders.geo.counts import Counts, read_counts
from panelhouse.loaders.geo.formats import read_series
from panelhouse.loaders.geo.platforms import fitting, misfit, read_platforms
from panelhouse.loaders.geo.series import Platform, Series
from panelhouse.loaders.records import Dataset, Source


@dataclass(frozen=True)
class _Part:
    """A dataset in the making: one platform's samples, and the files that have gone into it."""

    series: Series
    sources: tuple[Source, ...]
    platforms: tuple[Platform, ...] = ()


def read_geo(
    source: str | Path,
    *,
    platform: Path | None = None,
    counts: Path | None = None,
    progress: Progress | None = None,
) -> list[Dataset]:
    """Read a series or curated dataset, as one dataset for each of its platforms.

    `source` is a GSE or GDS accession, or a series matrix, SOFT or MINiML file. Only an accession causes
    downloads. `platform` gives the features' genes, and `counts` the values of a sequencing series.
    `progress` is called with what is being done, the bytes done and their total (0 if unknown).
    """
    accession = _accession(source)
    try:
        platform_source, counts_source = (path and source_of(path) for path in (platform, counts))
        parts = _fetch(accession, progress) if accession else _read(Path(source), progress)
        if counts and counts_source:
            parts = _with_counts(parts, read_counts(counts, [part.series for part in parts]), counts_source)
        elif accession:
            parts = _with_fetched_counts(parts, accession, progress)
        if platform and platform_source:
            parts = _with_given_platform(parts, platform, platform_source, progress)
        parts = [_with_own_platform(part, may_fetch=bool(accession), progress=progress) for part in parts]
        return [assemble(part.series, list(part.platforms), part.sources) for part in parts]
    except MemoryError:
        raise LoadError(f"{source} does not fit in memory: each value takes 8 bytes. Load a part of it.") from None


def _accession(source: str | Path) -> str | None:
    """The accession that `source` is, unless a file has that name."""
    text = str(source).strip().upper()
    if addresses.is_accession(text, "(GSE|GDS|GPL|GSM)") and not Path(source).is_file():
        if text.startswith(("GPL", "GSM")):
            raise LoadError(
                f"{text} is a {'platform' if text.startswith('GPL') else 'single sample'}. Give the "
                f"accession of a series (GSE) or dataset (GDS); {addresses.page(text)} lists its own."
            )
        return text
    if re.match("(HTTPS?|FTP):", text):
        named = re.search("(GSE|GDS)[0-9]+(?!NNN|[0-9])", text)
        raise LoadError(
            f"{source} is an address. Give the accession or a downloaded file: "
            f"panelhouse load geo {named[0] if named else 'ACCESSION'}"
        )
    return None


def _read(path: Path, progress: Progress | None) -> list[_Part]:
    with ThreadPoolExecutor(1) as pool:
        source = pool.submit(source_of, path)
        return [_Part(series, (source.result(),)) for series in read_series(path, progress)]


def _fetch(accession: str, progress: Progress | None) -> list[_Part]:
    from panelhouse.loaders.geo.accessions import fetch_series  # Local files need no HTTP client.

    return [_Part(series, (source,)) for series, source in fetch_series(accession, progress)]


def _with_counts(parts: list[_Part], counts: Counts, source: Source) -> list[_Part]:
    return [
        _Part(counts.fill(part.series), (*part.sources, source)) if counts.covers(part.series) else part
        for part in parts
    ]


def _with_fetched_counts(parts: list[_Part], accession: str, progress: Progress | None) -> list[_Part]:
    """Not every series has NCBI's counts. Without them the samples still load, with the reason."""
    from panelhouse.loaders.geo.accessions import fetch_counts

    wanting = [part.series for part in parts if part.series.has_ncbi_counts and not part.series.feature_ids]
    if not wanting:
        return parts
    try:
        return _with_counts(parts, *fetch_counts(accession, wanting, progress))
    except LoadError as error:
        notes = (f"NCBI's counts could not be had. {error}",)
        return [
            part if part.series.feature_ids else replace(part, series=replace(part.series, notes=notes))
            for part in parts
        ]


def _with_given_platform(parts: list[_Part], path: Path, source: Source, progress: Progress | None) -> list[_Part]:
    """Where the file has the very platform of some parts, it is meant for those alone."""
    measured = [part.series for part in parts if part.series.feature_ids]
    if not measured:
        return parts
    given = read_platforms(path, [each for series in measured for each in series.feature_ids], progress)
    named = {platform.accession for platform in given} & {part.series.platform_id for part in parts} - {None}
    fits = [fitting(given, part.series) if not named or part.series.platform_id in named else [] for part in parts]
    if not any(fits):
        raise misfit(path, given, measured[0])
    return [
        _Part(part.series, (*part.sources, source), tuple(fit)) if fit else part
        for part, fit in zip(parts, fits, strict=True)
    ]


def _with_own_platform(part: _Part, *, may_fetch: bool, progress: Progress | None) -> _Part:
    """The table in the series' own file, or else GEO's. Counts that name their genes need none."""
    series = part.series
    if part.platforms or not series.feature_ids or (series.genes and len(series.genes[0])):
        return part
    if series.platform:
        return replace(part, platforms=(series.platform,))
    if may_fetch and series.platform_id and addresses.is_accession(series.platform_id, "GPL"):
        from panelhouse.loaders.geo.accessions import fetch_platform

        try:
            fetched = fetch_platform(series.platform_id, progress)
        except LoadError as error:
            note = f"The platform could not be had, so the features have no genes. {error}"
            return replace(part, series=replace(series, notes=(*series.notes, note)))
        if fetched:
            return _Part(series, (*part.sources, fetched[1]), tuple(fetched[0]))
    return part
