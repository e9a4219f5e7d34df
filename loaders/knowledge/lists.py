"""Gene lists: plain lists, GMT files, and tables such as Open Targets' and the GWAS Catalog's."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import chain, compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.files import Progress, decode, read_head, read_text, source_of
from panelhouse.loaders.genes.columns import cell_names, gene_columns, header_key, is_whole_number, split_names
from panelhouse.loaders.genes.resolver import shipped_resolver
from panelhouse.loaders.knowledge.lookup import columns_of_genes, is_gene, local_file
from panelhouse.loaders.records import GeneList
from panelhouse.loaders.tables.body import refuse_ragged, table_body, without_empty
from panelhouse.loaders.tables.cells import NUMBER
from panelhouse.loaders.tables.globs import is_match
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.numbers import block_values
from panelhouse.loaders.tables.rows import grid_of_rows, joined
from panelhouse.loaders.tables.sources import open_cells

_GWAS_COLUMNS = ("reportedgenes", "mappedgene", "mappedgenes")
# A list is read by people too, so symbols come before the numbers that back them up.
_KINDS = ("symbol", "assignment", "any", "entrez", "ensembl", "uniprot", "refseq")
_TITLE_ROWS = 30
# What a list pasted from Python, R or a document has around its names.
_MARKUP = re.compile(r"""^(c\(|\[|[-*\u2022] )|['"](?!\w)|(?<!\w)['"]|\]$""")

Where = Sequence[tuple[str, str]]
Minimum = Sequence[tuple[str, float]]


def read_gene_list(
    source: str | Path,
    *,
    where: Where = (),
    minimum: Minimum = (),
    column: str | None = None,
    sheet: str | None = None,
    progress: Progress | None = None,
) -> GeneList:
    """The distinct gene names in a file or at an address.

    `where` keeps the rows whose column matches a glob (any of them, for one column), and `minimum` those with
    at least that number. A GMT file has the columns `set` and `description`. `column` holds the genes.
    """
    path, address = local_file(source, progress)
    if _is_gmt(path):
        if minimum:
            raise LoadError(f"{source} is a GMT file, which has no scores. Choose sets with --where 'set=GLOB'.")
        names, notes = _from_sets(read_text(path), str(source), where)
    else:
        opened = open_cells(path, sheet=sheet, location=address)
        names, notes = _from_cells(without_empty(opened.grid), where, minimum, column)
        notes[:0] = opened.notes
    if not names:
        raise LoadError(f"{source} has no gene names. Give one to a line, or name their column with --column.")
    return GeneList(list(dict.fromkeys(names)), source_of(path, location=address), tuple(notes))


def _is_gmt(path: Path) -> bool:
    """By its name, or by the link or `na` that follows the name of each set."""
    lines = [line for line in decode(read_head(path)).splitlines()[:10] if line.strip()]
    has_links = bool(lines) and all(re.match(r"(?i)[^\t]+\t(https?://\S+|na)\t", line) for line in lines[:-1] or lines)
    return has_links or ".gmt" in path.name.lower()


def _from_cells(grid: Grid, where: Where, minimum: Minimum, column: str | None) -> tuple[list[str], list[str]]:
    top = _header_row(grid, column)
    if where or minimum or column or (top is not None and np.count_nonzero(grid.part([top]).kinds) > 1):
        return _from_table(table_body(grid.part(slice(top, None)))[0], where, minimum, column)
    return _from_plain(grid if top is None else grid.part(slice(top + 1, None)))


def _header_row(grid: Grid, column: str | None) -> int | None:
    """The first row that has a header for genes."""
    for position, row in enumerate(grid.part(slice(_TITLE_ROWS)).text_rows()):
        if _gene_columns(row) or (column and header_key(column) in map(header_key, row)):
            return position
    return None


def _gene_columns(headers: list[str]) -> list[tuple[int, str]]:
    if gwas := [(at, "gwas") for at, header in enumerate(headers) if header_key(header) in _GWAS_COLUMNS]:
        return gwas
    found = [(at, kind) for at, kind in gene_columns(headers) if kind in _KINDS]
    return sorted(found, key=lambda pair: _KINDS.index(pair[1]))


def _from_sets(text: str, name: str, where: Where) -> tuple[list[str], list[str]]:
    sets = [cells for line in text.splitlines() if len(cells := line.split("\t")) > 2]
    if not sets:
        raise LoadError(f"{name} has no gene sets. Each line needs a name, a description and genes, between tabs.")
    titles = grid_of_rows(name, [joined(cells[:2]) for cells in sets], range(len(sets)))
    where = [("set" if key.lower() in ("name", "term", "pathway") else key, glob) for key, glob in where]
    kept = list(compress(sets, _matching(titles, ["set", "description"], where)))
    # Some libraries write a weight after each gene, as in APOE,1.0.
    genes = (cell.partition(",")[0].strip('" ') for cell in dict.fromkeys(chain(*(cells[2:] for cells in kept))))
    note = f"Took the genes of {len(kept):,} of {len(sets):,} sets: {listed([cells[0] for cells in kept], 3)}."
    advice = "" if where or len(sets) == 1 else " Choose among them with --where 'set=GLOB'."
    return list(filter(None, genes)), [note + advice]


def _from_table(grid: Grid, where: Where, minimum: Minimum, column: str | None) -> tuple[list[str], list[str]]:
    headers, body = grid.row(0), grid.part(slice(1, None))
    refuse_ragged(grid, short_too=False)
    kept = _matching(body, headers, where)
    for key, least in minimum:
        scores = block_values(body.part(columns=[_position(grid.name, headers, key)]))[:, 0]
        if not (scores[kept] >= least).any():
            best = np.fmax.reduce(scores[kept], initial=np.nan)
            found = "It has no numbers" if np.isnan(best) else f"The highest is {best:g}"
            raise LoadError(f"No row of {grid.name} has '{key}' of at least {least:g}. {found}. Change --min.")
        kept &= scores >= least
    body = body.part(np.flatnonzero(kept))
    columns = [(_position(grid.name, headers, column), "gwas")] if column else _gene_columns(headers)
    if not columns:
        columns = [(at, "gwas") for at in columns_of_genes(body.transposed().text_rows())[:1]]
    if not columns:
        raise LoadError(f"{grid.name} has no column of genes among {listed(headers)}. Name it with --column.")
    lists = _side_by_side(body, columns)
    used = listed(list(dict.fromkeys(headers[at] for at, _ in columns)))
    if len(lists) > 1 and (where or minimum):
        raise LoadError(
            f"{grid.name} has {len(lists)} lists side by side, so a row cannot be filtered. Save each apart."
        )
    names = []
    for own in lists:
        cells = body.part(columns=[at for at, _ in own]).text_rows()
        names += [name for row in cells for name in _row_names(row, [kind for _, kind in own])]
    notes = [f"Took the genes of {body.shape[0]:,} of {len(kept):,} rows, from {used}."]
    if len(lists) > 1:
        notes.append(f"The table has {len(lists)} lists side by side, and all were taken.")
    unused = set(columns_of_genes(body.part(slice(200)).transposed().text_rows())) - {at for at, _ in columns}
    if others := {at for at in unused if not (body.part(columns=[at]).kinds >= NUMBER).any()}:
        notes.append(
            f"Other columns of genes, left out (see --column): {listed([headers[at] for at in sorted(others)])}."
        )
    return names, notes


def _side_by_side(body: Grid, columns: list[tuple[int, str]]) -> list[list[tuple[int, str]]]:
    """The columns of each list. Two columns belong to one if they name the same genes row by row, or back it up."""
    resolver = shipped_resolver()
    lists: list[tuple[list[set[str]], list[tuple[int, str]]]] = []
    for at, kind in columns:
        cells = body.part(slice(200)).column(at)
        genes = [set(resolver.match(cell, "any").genes) for cell in cells]
        for first, members in lists:
            pairs = [(one, other) for one, other in zip(first, genes, strict=True) if one and other]
            is_number = kind == "entrez" and members[0][1] != kind
            if kind == "gwas" or is_number or 2 * sum(bool(one & other) for one, other in pairs) >= len(pairs):
                members.append((at, kind))
                break
        else:
            lists.append((genes, [(at, kind)]))
    return [members for _, members in lists]


def _row_names(cells: list[str], kinds: list[str]) -> list[str]:
    """The names in the first cell that has a known gene, or else in the first that has any."""
    if kinds[0] == "gwas":
        # The Catalog writes the two genes around a variant as A - B, and an interaction as A x B.
        return [name for cell in cells for name in split_names(re.sub(" [-x] ", ";", cell))]
    resolver = shipped_resolver()
    fallback: list[str] = []
    for cell, kind in zip(cells, kinds, strict=True):
        names = [name for name, _ in cell_names(cell, "symbol" if kind == "any" else kind)]
        if len(kinds) == 1 or any(resolver.match(name, "any").genes for name in names):
            return names
        fallback = fallback or names
    return fallback


def _from_plain(grid: Grid) -> tuple[list[str], list[str]]:
    rows = [row for row in grid.text_rows() if not row[0].startswith(("#", "sep="))]
    if grid.cells.delimiter == " " and not (grid.kinds >= NUMBER).any():
        rows = [[" ".join(row).strip()] for row in rows]
    first = next((at for at, row in enumerate(rows[:_TITLE_ROWS]) if any(map(_has_gene, row))), 0)
    titles = [row for row in rows[:first] if re.search(r"[a-z]{2}| |^x$", "".join(row))]
    rows = [row for row in rows if row not in titles]
    columns = list(zip(*rows, strict=True))
    chosen = columns_of_genes(columns) if len(columns) > 1 else []
    if chosen and len(rows) > 1:
        is_numbers = all(is_whole_number(cell) for cell in columns[chosen[0]] if cell)
        rows = [[row[at] for at in (chosen[:1] if is_numbers else chosen)] for row in rows]
    names = [name for row in rows for cell in row for name in _plain_names(cell)]
    left_out = [" ".join(row).strip() for row in titles]
    return names, [f"Left out as titles: {listed(left_out)}."] if left_out else []


def _plain_names(cell: str) -> list[str]:
    """Spaces separate names, unless they are part of one, as in TRAIL R4."""
    names = []
    for typed in split_names(_MARKUP.sub("", cell.partition(" #")[0])):
        name = typed if "(" in typed else typed.removesuffix(")")
        words = name.split()
        n_genes = sum(map(shipped_resolver().is_exact, words))
        is_several = len(words) > 1 and 2 * n_genes > len(words) and not is_gene(name)
        names += words if is_several else [name]
    return names


def _has_gene(cell: str) -> bool:
    return any(map(is_gene, _plain_names(cell)))


def _position(name: str, headers: list[str], key: str) -> int:
    for same in (str.lower, header_key):
        keys = list(map(same, headers))
        if same(key) in keys:
            return keys.index(same(key))
    near = get_close_matches(key, headers, cutoff=0.5)
    raise LoadError(f"{name} has no column '{key}'. It has {listed([*dict.fromkeys(near + headers)], 30)}.")


def _matching(body: Grid, headers: list[str], where: Where) -> NDArray[np.bool_]:
    globs: dict[int, list[str]] = {}
    for key, glob in where:
        globs.setdefault(_position(body.name, headers, key), []).append(glob)
    kept = np.ones(body.shape[0], bool)
    for position, patterns in globs.items():
        cells = body.column(position)
        present = list(dict.fromkeys(compress(cells, kept)))
        wanted = {cell for cell in present if any(is_match(cell, glob) for glob in patterns)}
        if not wanted:
            near = get_close_matches(patterns[0].strip("*"), present[:5000], cutoff=0.4)
            raise LoadError(
                f"No row of {body.name} has '{headers[position]}' matching {listed(patterns)}. "
                f"Its values: {listed([*dict.fromkeys(near + present)])}. A * stands for any text."
            )
        kept &= np.array([cell in wanted for cell in cells], bool)
    return kept
