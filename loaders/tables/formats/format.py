"""What a format is."""

from typing import ClassVar

from panelhouse.loaders.choices import FormatName
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.plain import read_plain
from panelhouse.loaders.tables.request import Request


class Format:
    """How a kind of file is recognised, and which of its cells are samples, features and values."""

    name: ClassVar[str]
    """What --format calls it."""
    title: ClassVar[str]
    files: ClassVar[str]
    """For the manual, as `values` and `extras` are: the files that it reads."""
    values: ClassVar[str]
    extras: ClassVar[str] = ""
    globs: ClassVar[tuple[str, ...]] = ()
    """The names of its files, if each holds one sample, so that a folder of them can be loaded."""
    absent: ClassVar[float | None] = None
    """The value of a feature that one file of a folder leaves out; None if all must list the same."""

    def recognises(self, file: TableFile) -> bool:
        """Whether the file has this format's signature."""
        return False

    def read(self, file: TableFile, request: Request) -> Matrix:
        raise NotImplementedError


class Plain(Format):
    name = FormatName.TABLE
    title = "Any other table"
    files = "Wide either way round, or long"
    values = "See [tables](tables.md)"

    def read(self, file: TableFile, request: Request) -> Matrix:
        return read_plain(file, request)
