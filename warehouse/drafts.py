"""A private place in which to write a file, so that its real name never holds half of it."""

import errno
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """An empty folder beside `path`. If the block ends normally, the drafts of killed processes go with it."""
    folder = Path(tempfile.mkdtemp(dir=path.parent, prefix=_prefix(path)))
    try:
        yield folder
    except FileNotFoundError as error:
        if folder.exists():
            raise
        raise OSError(errno.EBUSY, "another command wrote it at the same time") from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    discard_drafts(path)


def discard_drafts(path: Path) -> None:
    """Call once `path` is in place. A process that is still drafting it has lost the race, and fails."""
    with suppress(OSError):
        for folder in path.parent.glob(f"{_prefix(path)}*"):
            shutil.rmtree(folder, ignore_errors=True)


def _prefix(path: Path) -> str:
    return f".panelhouse-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:8]}-"
