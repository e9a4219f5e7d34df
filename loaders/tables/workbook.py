"""One sheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from python_calamine import CalamineWorkbook

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.files import ZIP_MAGIC
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.rows import grid_of_rows, joined

XLS_MAGIC = b"\xd0\xcf\x11\xe0"
# The library lays out the whole rectangle that a sheet's cells span, however empty it is.
MAX_SHEET_CELLS = 100_000_000


def read_workbook(content: bytes, name: str, sheet: str | None) -> tuple[Grid, list[str], tuple[str, ...]]:
    """The named sheet, or else the first that holds a table; a note if there was a choice; the other sheets."""
    with _damage_refused(name):
        if content.startswith(ZIP_MAGIC):
            _check_archive(content, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = book.sheet_names
        sheets = (
            (title, book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False))
            for title in (names if sheet is None else [_sheet_named(sheet, names, name)])
        )
        first = next(sheets)
        # A sheet of notes has one column.
        tables = (found for found in chain([first], sheets) if any(len(row) - row.count("") > 1 for row in found[1]))
        chosen, rows = next(tables, first)
    title = f"{name}, sheet '{chosen}'" if len(names) > 1 else name
    grid = grid_of_rows(title, [joined(list(map(cell_text, row))) for row in rows], range(1, len(rows) + 1))
    others = tuple(other for other in names if other != chosen)
    if sheet is None and others:
        return grid, [f"Read the sheet '{chosen}' of {name}. Its other sheets (--sheet): {listed(others)}."], others
    return grid, [], others


def cell_text(value: object) -> str:
    """A typed cell as a spreadsheet shows it: 63, not 63.0, and a date without its midnight."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value).removesuffix(" 00:00:00")


def _sheet_named(sheet: str, names: list[str], name: str) -> str:
    alike = (other for other in names if other.strip().casefold() == sheet.strip().casefold())
    found = sheet if sheet in names else next(alike, None)
    if found:
        return found
    raise LoadError(f"{name} has no sheet '{sheet}'. Its sheets: {', '.join(map(repr, names))}.")


def _check_archive(content: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(name, unpacked=unpacked, packed=len(content))
        limits.check_size(name, unpacked, limits.MAX_HELD_BYTES, "the unpacked size")
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member) and _spans_too_much(archive, member):
                raise LoadError(
                    f"{name} has a sheet that spans more than the limit of {MAX_SHEET_CELLS:,} cells. "
                    "Delete any stray cells far from the table, or save it as CSV."
                )


def _spans_too_much(archive: zipfile.ZipFile, member: str) -> bool:
    def span(corners: list[tuple[bytes, bytes]]) -> int:
        letters = max((column for column, _ in corners), key=lambda column: (len(column), column), default=b"")
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
        return width * max((int(row) for _, row in corners), default=0)

    with archive.open(member) as file:
        declared = re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
    if declared and span(declared) <= MAX_SHEET_CELLS:
        return False
    # Formatting alone can widen the declared span, so the cells with content decide.
    return span(re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', archive.read(member))) > MAX_SHEET_CELLS


@contextmanager
def _damage_refused(name: str) -> Iterator[None]:
    try:
        yield
    except (LoadError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in the library's Rust code is no Exception.
        raise LoadError(
            f"{name} is not a workbook that can be read ({str(error)[:120]}). "
            "Save it again as xlsx, without a password, or as CSV."
        ) from None
