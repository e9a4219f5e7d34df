"""Looking at a file that may be a locked database.

Outside Windows, a process loses its locks on a file when it closes any descriptor of that file, under any name.
Another process could then write to it too, and one would erase the other's commits. So a database that this process
has open is never opened a second time.
"""

import os
import re
import threading
from contextlib import suppress
from pathlib import Path

# Held from finding that a file is not open until it has been opened, so that no other thread comes between.
OPENING = threading.Lock()

_DESCRIPTORS = Path("/dev/fd")
# A checksum, the magic word, and a small 64-bit version, whose zeros no text has.
_HEADER = re.compile(rb".{8}DUCK.{4}\0{4}", re.DOTALL)


def descriptor_of(path: Path) -> int | None:
    """A descriptor by which this process has the file open, whatever name it used. Windows lists none."""
    if not _DESCRIPTORS.is_dir():
        return None
    wanted = path.stat()
    for entry in _DESCRIPTORS.iterdir():
        with suppress(OSError):  # closed since it was listed
            if os.path.samestat(os.fstat(int(entry.name)), wanted):
                return int(entry.name)
    return None


def read_at(path: Path, offset: int, size: int) -> bytes:
    """Part of a file, read so that this process keeps its locks."""
    with OPENING:
        descriptor = descriptor_of(path)
        if descriptor is not None:
            return os.pread(descriptor, size, offset)
        with path.open("rb") as file:
            file.seek(offset)
            return file.read(size)


def is_database(path: Path) -> bool:
    """Whether the file is DuckDB's. Ask before reading or replacing a file that the user named."""
    try:
        return path.is_file() and bool(_HEADER.match(read_at(path, 0, 20)))
    except OSError:
        return False
