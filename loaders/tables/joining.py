"""Which rows of a sheet describe which samples or features."""

import re
from collections.abc import Mapping, Sequence

from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.tables.body import refuse_ragged
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.ids import are_whole, counts_up
from panelhouse.loaders.tables.runs import run_name
from panelhouse.loaders.tables.sheets import Sheet, text_sheet
from panelhouse.loaders.tables.vocabulary import (
    IdHeader,
    id_header,
    is_fact_name,
    is_feature_id_header,
    is_row_number_header,
    is_unnamed,
)

# What software puts around an id: R's X, leading zeros, and the .0 of a number with gaps.
_DECORATION = re.compile(r"^(x(?=\d))?0*(?=\d)|(?<=\d)\.0$")
_MOST_WORDS = 30


def sheet_ids(grid: Grid) -> set[str]:
    """What may be a sheet's ids, before the table's are known: its first column, and those with an id's header."""
    headers, counters = grid.row(0), _row_numbers(grid)
    columns = [at for at in range(min(len(headers), 100)) if at not in counters]
    chosen = {*columns[:1], *(at for at in columns if id_header(headers[at]) == IdHeader.SAMPLE)}
    return {cell for at in chosen for cell in grid.column(at)[1:]} - {""}


def keyed_sheet(
    grid: Grid, ids: Sequence[str], what: str, other_names: Mapping[str, str] | None = None
) -> tuple[list[str], Sheet, list[str]]:
    """For each row of a sheet, which of `ids` it describes or "" for none; its other columns; and notes.

    The sheet may lie either way round, and its ids may be in any column. `other_names` has a second name for some ids.
    """
    refuse_ragged(grid, short_too=False)
    finder = _Finder(ids, other_names or {})
    across, down = (_overlap(finder.find(cells[1:])) for cells in (grid.row(0), grid.column(0)))
    if across > down and across > max(_overlap(finder.find(cells[1:])) for cells in grid.transposed().text_rows()):
        grid = grid.transposed()
    sheet, notes = text_sheet(grid, has_quantities=what == "sample"), []
    counters = _row_numbers(grid) if what == "sample" else []
    found = [[] if at in counters else finder.find(cells) for at, cells in enumerate(sheet.columns)]
    if what == "sample" and not any(map(any, found)):
        found = [[] if at in counters else _by_part(*pair, ids) for at, pair in enumerate(sheet.items())]
        notes.append("The sheet's ids are parts of the table's, or the other way round: '{}' is '{}'.")
    overlaps = list(map(_overlap, found))
    if not any(overlaps):
        numbered = any(any(finder.find(sheet.columns[at])) for at in counters)
        remedy = "Its row numbers are no ids; if they are, head them sample_id" if numbered else "Add such a column"
        shown = next((cells for at, cells in enumerate(sheet.columns) if at not in counters), [])
        raise LoadError(
            f"No column of {grid.name} has the table's {what} ids, such as {listed(ids[:3])}. "
            f"Its first column has {listed(shown[:3]) or 'nothing'}. {remedy}."
        )
    if what == "feature":  # Row numbers match numbered ids as well as the real ids do, so the header breaks a tie.
        best = max(range(len(overlaps)), key=lambda at: (overlaps[at], is_feature_id_header(sheet.headers[at])))
        others = sheet.without(best)
        # The ids may name genes too. They come last, so that the genes beside them overrule them.
        columns = [*others.columns, sheet.columns[best]]
        return found[best], Sheet(sheet.name, [*others.headers, sheet.headers[best]], columns), []
    best = _sample_column(sheet, found)
    if any(finder.find([sheet.headers[best]])) and not id_header(sheet.headers[best]):
        raise LoadError(f"{sheet.name} starts with the sample '{sheet.headers[best]}'. Add a header row above it.")
    _refuse_contradictions(grid, sheet, best, found[best])
    example = next(pair for pair in zip(sheet.columns[best], found[best], strict=True) if pair[1])
    others = sheet.without(best, *(at for at in counters if is_unnamed(sheet.headers[at])))
    return found[best], others, [note.format(*example) for note in notes]


class _Finder:
    """Finds an id as it is written, or else as R, a spreadsheet or a path rewrites it, if that fits only one."""

    def __init__(self, ids: Sequence[str], other_names: Mapping[str, str]) -> None:
        self._exact = {name: id_ for id_, name in other_names.items()} | {id_: id_ for id_ in ids}
        self._loose: dict[str, str] = {}
        for name, id_ in self._exact.items():
            key = _loosely(name)
            self._loose[key] = id_ if self._loose.get(key, id_) == id_ else ""

    def find(self, cells: Sequence[str]) -> list[str]:
        """The id that each cell stands for, or "". An id that one cell spells exactly is no other cell's."""
        found = {cell: self._exact.get(cell, "") for cell in cells}
        taken = set(found.values())
        for cell in [cell for cell, id_ in found.items() if cell and not id_]:
            id_ = self._loose.get(_loosely(cell), "")
            found[cell] = "" if id_ in taken else id_
        return [found[cell] for cell in cells]


def _loosely(id_: str) -> str:
    return re.sub(r"[\W_]", ".", _DECORATION.sub("", run_name(id_).lower()))


def _overlap(keys: Sequence[str]) -> int:
    return len(set(keys) - {""})


def _row_numbers(grid: Grid) -> list[int]:
    """Columns that count the rows. After sorting or filtering, they are told by the real ids that stand beside them."""
    headers, body = grid.row(0)[:100], grid.part(slice(1, None))
    has_ids = any(header and not is_row_number_header(header) and id_header(header) for header in headers)
    counters = []
    for at in [at for at, header in enumerate(headers) if is_row_number_header(header)]:
        column = body.part(columns=[at])
        if counts_up(column) or (are_whole(column) and has_ids and is_unnamed(headers[at])):
            counters.append(at)
    return counters


def _by_part(header: str, cells: Sequence[str], ids: Sequence[str]) -> list[str]:
    """Matches cells that are whole words of one id each, as 2067 is of `CSF_2067_DDA`, or that contain one."""
    if (is_fact_name(header) and not id_header(header)) or len(set(cells)) < len(cells):
        return []
    pairs = _containing(cells, ids) or [(cell, id_) for id_, cell in _containing(ids, cells)]
    is_one_to_one = len(pairs) == len(dict(pairs)) == len({id_ for _, id_ in pairs})
    if not is_one_to_one or len(pairs) < max(2, 0.75 * min(len(cells), len(ids))):
        return []
    id_of = dict(pairs)
    return [id_of.get(cell, "") for cell in cells]


def _containing(parts: Sequence[str], wholes: Sequence[str]) -> list[tuple[str, str]]:
    """Each part with each whole that has its words in a row. A short number is in too many names to count."""
    by_words = {_words(part): part for part in parts if not (part.isdecimal() and len(part) < 3)}
    pairs = []
    for whole in wholes:
        words = _words(whole)[-_MOST_WORDS:]
        runs = {words[start:end] for end in range(len(words) + 1) for start in range(end)}
        pairs += [(by_words[run], whole) for run in runs & by_words.keys()]
    return pairs


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", name.lower()))


def _sample_column(sheet: Sheet, found: list[list[str]]) -> int:
    """A second column of numbers may match numbered samples as well as their ids do, and give each another's label."""
    overlaps = list(map(_overlap, found))
    ranks = {
        at: IdHeader.NONE if is_unnamed(header) else id_header(header)
        for at, header in enumerate(sheet.headers)
        if overlaps[at] == max(overlaps) or (2 * overlaps[at] > max(overlaps) and id_header(header) != IdHeader.PERSON)
    }
    best, *rivals = sorted((at for at in ranks if ranks[at] == max(ranks.values())), key=lambda at: -overlaps[at])
    for rival in rivals:
        pairs = zip(found[best], found[rival], strict=True)
        if not is_fact_name(sheet.headers[rival]) and any(one and other and one != other for one, other in pairs):
            raise LoadError(
                f"{sheet.name} has the samples' ids, in different orders, under both "
                f"{listed([sheet.headers[best], sheet.headers[rival]])}. Name the right column sample_id."
            )
    return best


def _refuse_contradictions(grid: Grid, sheet: Sheet, column: int, keys: list[str]) -> None:
    rows: dict[str, tuple[str, ...]] = {}
    for position, (key, row) in enumerate(zip(keys, zip(*sheet.columns, strict=True), strict=True), 1):
        if key and rows.setdefault(key, row) != row:
            raise LoadError(
                f"{grid.name} describes the sample '{key}' twice, differently ({grid.place(position, column)}). "
                "Keep one row for each sample."
            )
