"""Fetching what an accession needs. A download enters the cache only if it can be read."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from panelhouse.loaders.download import NotFoundError, cache_path, fetch
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import Progress, read_chunks, read_text, source_of
from panelhouse.loaders.geo import addresses
from panelhouse.loaders.geo.counts import Counts, read_counts
from panelhouse.loaders.geo.formats import GeoFormat, format_of, read_series
from panelhouse.loaders.geo.lines import Lines
from panelhouse.loaders.geo.series import Platform, Series
from panelhouse.loaders.geo.soft import read_soft_platforms
from panelhouse.loaders.records import Source

T = TypeVar("T")


def fetch_series(accession: str, progress: Progress | None) -> list[tuple[Series, Source]]:
    """Each platform's samples, with the file that they came from."""

    def read(*urls: str) -> list[tuple[Series, Source]]:
        files = [_fetch_and_read(url, lambda path: read_series(path, progress), progress) for url in urls]
        return [(series, source) for parts, source in files for series in parts]

    ways: dict[str, Callable[[str], list[tuple[Series, Source]]]]
    if accession.startswith("GDS"):
        ways = {addresses.curated(accession): read}
    else:
        folder = addresses.matrix_folder(accession)
        ways = {
            f"{folder}{accession}_series_matrix.txt.gz": read,
            folder: lambda url: read(*_matrices(accession, url, progress)),
            addresses.family(accession): read,
        }
    for url in sorted(ways, key=lambda url: not cache_path(url).exists()):  # What is cached needs no network.
        try:
            return ways[url](url)
        except NotFoundError:
            continue
    raise LoadError(
        f"GEO has no files for {accession}: the accession is mistyped, withdrawn or still private. "
        f"See {addresses.page(accession)} . With a reviewer's token, download the file there and load that."
    )


def fetch_platform(accession: str, progress: Progress | None) -> tuple[list[Platform], Source] | None:
    """NCBI's annotation of a platform, or else the submitter's table; None if GEO has neither."""

    def read(path: Path) -> list[Platform]:
        if format_of(path) is not GeoFormat.SOFT:
            raise LoadError(f"{path} is not a platform file.")
        if platforms := read_soft_platforms(Lines(read_chunks(path, progress=progress), path)):
            return platforms
        raise NotFoundError("The platform has no table.")

    urls = (addresses.annotation(accession), addresses.platform_table(accession))
    for url in sorted(urls, key=lambda url: not cache_path(url).exists()):
        try:
            return _fetch_and_read(url, read, progress)
        except NotFoundError:
            continue
        except LoadError as error:
            raise LoadError(f"Platform {accession}: {error} Load again with --platform FILE and --replace.") from None
    return None


def fetch_counts(accession: str, series: list[Series], progress: Progress | None) -> tuple[Counts, Source]:
    """NCBI's raw counts of a human RNA-seq series."""
    return _fetch_and_read(addresses.counts(accession), lambda path: read_counts(path, series), progress)


def _matrices(accession: str, folder: str, progress: Progress | None) -> list[str]:
    """A series on several platforms has a matrix for each. Only such names are taken from the page."""

    def names(path: Path) -> list[str]:
        page = read_text(path)
        if found := sorted(set(re.findall(rf"\b{accession}-GPL[0-9]+_series_matrix\.txt\.gz", page))):
            return found
        if "Index of" in page:
            raise NotFoundError("The folder has no series matrix.")
        raise LoadError(f"{path} is a web page, such as a CAPTCHA or an error page, and not the list of files.")

    return [folder + name for name in _fetch_and_read(folder, names, progress)[0]]


def _fetch_and_read(url: str, read: Callable[[Path], T], progress: Progress | None) -> tuple[T, Source]:
    """Reading a fresh download is its check, and is not done a second time."""
    checked: list[T] = []
    path = fetch(url, check=lambda download: checked.append(read(download)), progress=progress)
    return checked[0] if checked else read(path), source_of(path, location=url)
