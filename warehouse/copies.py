"""A temporary copy of a warehouse that needs an upgrade and cannot be written."""

import atexit
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from panelhouse.errors import WarehouseError
from panelhouse.loaders.locks import read_at

_BLOCK_BYTES = 1 << 24


def temporary_copy(path: Path) -> Path:
    """Call while holding the file. The copy is private, and serves until the file changes or the process ends."""
    return _copy(path, Path(f"{path}.wal"), state_of(path))


def state_of(path: Path) -> tuple[tuple[int, ...], ...]:
    """What any change to a warehouse or its log would change."""
    states = []
    for file in (path, Path(f"{path}.wal")):
        with suppress(OSError):
            status = file.stat()
            states.append((status.st_ino, status.st_size, status.st_mtime_ns))
    return tuple(states)


@cache
def _copy(path: Path, log: Path, state: object) -> Path:
    try:
        folder = Path(tempfile.mkdtemp(prefix="panelhouse-")).resolve()
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        with (folder / path.name).open("wb") as copy:
            while block := read_at(path, copy.tell(), _BLOCK_BYTES):
                copy.write(block)
        if log.exists():
            shutil.copyfile(log, folder / log.name)
    except OSError as error:
        raise WarehouseError(
            f"{path} is read-only and needs an upgrade, and a temporary copy cannot be made: {error.strerror}. "
            "Set TMPDIR to a folder with room for it, or allow writing to the file."
        ) from error
    return folder / path.name
