"""Reading a file, gzipped, zipped or plain, within the limits. Whatever goes wrong is a LoadError."""

import hashlib
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import numpy as np
from isal import igzip, isal_zlib

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.locks import is_database
from panelhouse.loaders.records import Source

# Called with what is being done, the bytes done so far, and the total (0 if it is not known).
Progress = Callable[[str, int, int], None]

BLOCK_BYTES = 1 << 20
GZIP_MAGIC, ZIP_MAGIC = b"\x1f\x8b", b"PK\x03\x04"
_WORKBOOK_PARTS = frozenset({"[Content_Types].xml", "mimetype"})
_BESIDE_THE_DATA = re.compile(r"(?i)(^|/)(readme|licen[cs]e|checksum|(md5|sha\d+)(sum)?)[^/]*$|\.(md5|sha\d+)$")
_WEB_PAGE = re.compile(rb"(?is)\W*(?:(?:\?xml|!--).{0,500}?>\s*<)?(?:!doctype\s+html|html|head|body)[\s>]")


class CutOffError(LoadError):
    """The file ends before its format says that it should."""

    def __init__(self, name: object, evidence: str) -> None:
        super().__init__(f"{name} is cut off or damaged: {evidence}. Download or copy it again.")


def is_url(source: object) -> bool:
    """Whether `source` is an address and not a path."""
    return isinstance(source, str) and re.match(r"(?i)(https?|ftp)://", source) is not None


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedReader]:
    try:
        if path.exists() and not path.is_file():
            raise LoadError(f"{path} is a folder, pipe or device. Give the path of a file.")
        if is_database(path):
            raise LoadError(f"{path} is a DuckDB database. Name a warehouse with --db, and give the data's file here.")
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise LoadError(f"{path} does not exist. Check the path.") from None
    except (EOFError, igzip.BadGzipFile, isal_zlib.error, zipfile.BadZipFile, zlib.error) as error:  # type: ignore[misc]
        raise CutOffError(path, f"it cannot be unpacked ({error})") from None
    except OSError as error:
        raise LoadError(f"{path} cannot be read: {error.strerror}. Check the path and its permissions.") from None


def is_packed(path: Path) -> bool:
    with _opened(path) as file:
        return file.peek(4).startswith((GZIP_MAGIC, ZIP_MAGIC))


def _unpacking(file: io.BufferedReader, path: Path) -> IO[bytes] | igzip.IGzipFile:
    start = file.peek(4)
    if start.startswith(GZIP_MAGIC):
        return igzip.IGzipFile(fileobj=file)
    if start.startswith(ZIP_MAGIC):
        try:
            archive = zipfile.ZipFile(file)
            if _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                return archive.open(_member(archive, path))
        except LoadError:
            raise
        except (RuntimeError, ValueError) as error:  # A password, a newer version, or a damaged name.
            raise LoadError(f"{path} cannot be unpacked here ({str(error)[:120]}). Unpack it first.") from None
        file.seek(0)
    return file


def _member(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo:
    """The only file beside notes and checksums; or the human one, where BioGRID packs one for each organism."""
    files = [each for each in archive.infolist() if not re.search(r"/$|(^|/)(\.|__MACOSX)", each.filename)]
    files = [each for each in files if not _BESIDE_THE_DATA.search(each.filename)] or files
    files = [each for each in files if "-Homo_sapiens-" in each.filename] or files
    # The other methods unpack without bound in a single read.
    if len(files) != 1 or files[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise LoadError(
            f"{path} is an archive of {listed([each.filename for each in files], 5) or 'nothing'}. "
            "Unpack it, and give the file that you want."
        )
    return files[0]


def read_chunks(path: Path, *, progress: Progress | None = None) -> Iterator[bytes]:
    """The unpacked content, piece by piece. Packing is recognised by content, not by name."""
    with _opened(path) as file:
        packed, unpacked = path.stat().st_size, 0
        with _unpacking(file, path) as stream:
            while chunk := stream.read(BLOCK_BYTES):
                unpacked += len(chunk)
                limits.check_unpacked(path, unpacked=unpacked, packed=packed)
                if progress:
                    progress(f"Reading {path.name}", file.tell(), packed)
                yield chunk


def chunks_of(content: bytes) -> Iterator[bytes]:
    return (content[start : start + BLOCK_BYTES] for start in range(0, len(content), BLOCK_BYTES))


def whole_lines(chunks: Iterable[bytes], name: object) -> Iterator[bytes]:
    """The same bytes, in blocks that end where a line ends."""
    held: list[bytes | memoryview] = []
    size = 0
    for chunk in chunks:
        # A carriage return in last place may be half of a Windows line end.
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if end:
            yield b"".join([*held, memoryview(chunk)[:end]])
            held, size = [], 0
        held.append(chunk[end:])
        size += len(chunk) - end
        limits.check_size(name, size, limits.MAX_LINE_BYTES, "the length of a line")
    if size:
        yield b"".join(held)


def without_windows_line_ends(block: bytes) -> bytes:
    """The block with a line feed alone where it has a carriage return and a line feed."""
    if b"\r" not in block:
        return block
    # Deleting one byte is ten times as fast as replacing two.
    shorter = block.replace(b"\r", b"")
    data = np.frombuffer(block, np.uint8)
    n_pairs = np.count_nonzero((data[:-1] == ord("\r")) & (data[1:] == ord("\n")))
    return shorter if n_pairs == len(block) - len(shorter) else block.replace(b"\r\n", b"\n")


def gather(blocks: Iterable[bytes], name: object) -> bytes:
    """The blocks joined, if they fit the limit on what is held in memory."""
    content = io.BytesIO()
    for block in blocks:
        limits.check_size(name, content.tell() + len(block), limits.MAX_HELD_BYTES, "the unpacked size")
        content.write(block)
    return content.getvalue()


def read_head(path: Path) -> bytes:
    """The first block of the unpacked content: enough to tell its format."""
    return next(read_chunks(path), b"")


def refuse_web_page(path: Path) -> None:
    """Servers send error pages and CAPTCHAs with status 200, and they get saved in place of the data."""
    if _WEB_PAGE.match(read_head(path)):
        raise LoadError(f"{path} is a web page, such as a CAPTCHA or an error page, and not the data.")


def read_bytes(path: Path) -> bytes:
    """The whole unpacked content."""
    return gather(whole_lines(read_chunks(path), path), path)


def decode(content: bytes) -> str:
    """Text in the encoding of its byte-order mark, else in UTF-8, else in that of Western Windows."""
    with suppress(UnicodeDecodeError):
        return content.decode("utf-8-sig")
    from bs4.dammit import UnicodeDammit  # It takes longer to import than most tables take to load.

    return UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""


def read_text(path: Path) -> str:
    """The whole unpacked content as text, with its line ends as they are."""
    return decode(read_bytes(path))


def source_of(path: Path, *, location: str | None = None) -> Source:
    """The file's checksum, under its absolute path or the address `location` that it came from."""
    with _opened(path) as file:
        return Source(location or str(path.resolve()), hashlib.file_digest(file, "sha256").hexdigest())
