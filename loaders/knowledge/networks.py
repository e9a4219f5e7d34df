"""Networks of genes: edge lists, and STRING's and BioGRID's own downloads."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.files import Progress, decode, is_url, read_head, read_text, source_of
from panelhouse.loaders.genes.columns import header_key, split_names
from panelhouse.loaders.knowledge import interactions
from panelhouse.loaders.knowledge.lookup import columns_of_genes, is_gene, local_file
from panelhouse.loaders.records import EDGES, Network
from panelhouse.loaders.tables.body import refuse_ragged, table_body
from panelhouse.loaders.tables.cells import NUMBER, TEXT
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.ids import counts_up
from panelhouse.loaders.tables.numbers import block_values
from panelhouse.loaders.tables.sources import open_cells

_END_HEADER = re.compile(
    r"(node|gene|protein|interactor|symbol|genesymbol|preferredname|name|id|v|x)[12ab]|source|target|from|to"
)
_RELATION = re.compile(r"[a-z][a-z_ -]+")
_SCORE_HEADERS = ("combinedscore", "score", "weight", "confidence")
_STRING_TOP_SCORE = 1000


def read_network(
    source: str | Path,
    *,
    min_score: float | None = None,
    progress: Progress | None = None,
) -> Network:
    """The distinct undirected edges in a file or at an address, each with its highest score.

    STRING's scores are stored from 0 to 1, and `min_score` may be given as 0.7 or as 700. Its proteins are named
    from the protein.info or protein.aliases file beside the links.
    """
    path, address = local_file(source, progress)
    header, notes = interactions.header_of(path), []
    blocks: Iterable[pa.Table]
    has_string_scores = interactions.is_string(path)
    if has_string_scores:
        blocks = interactions.string_edges(path, progress)
    elif columns := interactions.biogrid_columns(header):
        blocks = interactions.biogrid_edges(path, columns, progress)
        notes.append("Took BioGRID's physical and genetic interactions between two human genes.")
    elif (listing := _sif_edges(path)) is not None:
        blocks = [listing]
        notes.append("Took the edges of a SIF file: from the first gene of each line to each of the others.")
    else:
        opened = open_cells(path, location=address)
        grid, left_out = table_body(opened.grid, is_row=_is_edge)
        edges, has_string_scores, note = _edge_list(grid)
        blocks, notes = [edges], [*opened.notes, *left_out, note]
    if has_string_scores:
        blocks = map(_with_fractions, blocks)
        if min_score is not None and min_score > 1:
            min_score /= _STRING_TOP_SCORE
    edges = _at_least(blocks, min_score, str(source))
    if pc.any(pc.match_substring_regex(edges["name_a"][:100], r"^(\d+\.)?ENSP\d+$")).as_py():
        edges, note = _with_symbols(edges, local_file(_names_beside(source), progress)[0])
        notes.append(note)
    read, edges = edges.num_rows, _undirected(edges)
    if dropped := read - edges.num_rows:
        notes.append(f"Edges that repeat a pair, join a gene to itself or lack a gene, left out: {dropped:,}.")
    if not edges.num_rows:
        raise LoadError(f"{source} has no edge between two different human genes. Check that it is the right file.")
    return Network(edges, source_of(path, location=address), tuple(notes))


def _sif_edges(path: Path) -> pa.Table | None:
    """Cytoscape's format: a node, the kind of relation, and any number of other nodes. None for any other file."""
    top = [_sif_cells(line) for line in decode(read_head(path)).splitlines()[:200]]
    head = [cells for cells in top if len(cells) > 1]
    # A line may have a node alone. But the rows of a CSV file look so too, and its title like an edge.
    if sum(len(cells) == 1 and len(split_names(cells[0])) > 1 for cells in top) > len(head):
        return None
    is_relation = [len(cells) > 2 and _RELATION.fullmatch(cells[1]) and not is_gene(cells[1]) for cells in head]
    targets = [cell for cells in head for cell in cells[2:]]
    if not (head and all(is_relation) and 2 * sum(map(is_gene, targets)) > len(targets)):
        return None
    has_header = any(_END_HEADER.fullmatch(header_key(cell)) for cell in head[0])
    has_scores = any("." in cell for cell in targets if cell[0].isdigit())
    if has_header or has_scores:
        return None
    lines = map(_sif_cells, read_text(path).splitlines())
    pairs = [(cells[0], target) for cells in lines for target in cells[2:]]
    return pa.table([*zip(*pairs, strict=True), [None] * len(pairs)], schema=EDGES)


def _sif_cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("\t" if "\t" in line else None) if cell.strip()]


def _is_edge(cells: list[str]) -> bool:
    return sum(is_gene(cell) for cell in cells if cell) == 2


def _edge_list(grid: Grid) -> tuple[pa.Table, bool, str]:
    """The edges, whether their scores are STRING's, and a note on the columns used."""
    if grid.shape[1] < 2:
        raise LoadError(f"{grid.name} has one column. A network has two genes on each line.")
    refuse_ragged(grid, short_too=False)
    # A header's empty first cell stands over the row numbers of R or pandas, which are no genes or scores.
    is_numbered = grid.shape[1] > 2 and not grid.row(0)[0] and counts_up(grid.part(slice(1, None), [0]))
    if is_numbered:
        grid = grid.part(columns=slice(1, None))
    first = grid.row(0)
    keys = [header_key(cell) for cell in first]
    ends, has_header = _end_columns(grid)
    is_wordy = all(re.search("[a-z]{3}| ", first[at]) and not is_gene(first[at]) for at in ends)
    has_header = has_header or is_numbered or is_wordy or any(key in _SCORE_HEADERS for key in keys)
    body = grid.part(slice(int(has_header), None))
    numeric = [int(at) for at in np.flatnonzero((body.kinds >= NUMBER).any(axis=0)) if at not in ends]
    named = [keys.index(header) for header in _SCORE_HEADERS if header in keys]
    scored = (named or (numeric if len(numeric) == 1 and grid.shape[1] == 3 else []))[:1]
    scores = _scores(body.part(columns=scored)) if scored else np.full(body.shape[0], np.nan)
    genes = body.part(columns=ends).transposed().text_rows()
    edges = pa.table([*genes, pa.array(scores, mask=np.isnan(scores))], schema=EDGES)
    is_string = bool(scored) and keys[scored[0]] == "combinedscore"
    if is_string and not (scores > 1).any():  # STRING's web exports have fractions already.
        edges = edges.set_column(2, "score", pc.round(pc.multiply(edges["score"], _STRING_TOP_SCORE), 6))
    used = [first[at] if has_header else f"column {at + 1}" for at in (*ends, *scored)]
    return edges, is_string, f"Took the edges from {listed(used)}."


def _end_columns(grid: Grid) -> tuple[list[int], bool]:
    """The two columns of genes, and whether their headers told them."""
    first = grid.row(0)
    keys = [header_key(cell) for cell in first]
    ends = [at for at, key in enumerate(keys) if _END_HEADER.fullmatch(key)]
    are_named = len(ends) > 1
    if are_named:
        # STRING's API has protein ids first and symbols after.
        ends = [at for at in ends if keys[at].startswith("preferred")] or ends
    else:
        sample = grid.part(slice(None, None, grid.shape[0] // 200 + 1)).transposed().text_rows()
        ends = columns_of_genes([column[1:] or column for column in sample])
        if len(ends) > 2 and not (grid.part(columns=ends[2:]).kinds >= NUMBER).any():
            raise LoadError(
                f"{grid.name} has more than two columns of genes. Keep two, or head the two ends source and target."
            )
    if len(ends) < 2:
        if grid.shape[1] > 3 or (grid.part(slice(1, None), [1]).numbers % 1 > 0).any():
            raise LoadError(f"{grid.name} has no two columns of genes among {listed(first)}. Keep only those.")
        ends = [0, 1]
    return ends[:2], are_named


def _scores(column: Grid) -> NDArray[np.float64]:
    is_text = column.kinds == TEXT
    if is_text.any():
        row = int(is_text.argmax())
        raise LoadError(f"{column.name}, {column.place(row, 0)}: the score '{column.row(row)[0]}' is no number.")
    return block_values(column)[:, 0]


def _with_fractions(edges: pa.Table) -> pa.Table:
    return edges.set_column(2, "score", pc.divide(edges["score"], _STRING_TOP_SCORE))


def _at_least(blocks: Iterable[pa.Table], least: float | None, name: str) -> pa.Table:
    if least is None:
        return pa.concat_tables(blocks)
    kept, highest = [], []
    for block in blocks:
        kept.append(block.filter(pc.greater_equal(block["score"], float(least))))
        top = pc.max(block["score"]).as_py()
        if top is not None:
            highest.append(top)
    if not highest:
        raise LoadError(f"{name} has no scores to compare with --min-score. Leave that out.")
    if not max(highest) >= least:
        raise LoadError(
            f"No edge of {name} scores {least:g} or more; the highest is {max(highest):g}. Lower --min-score."
        )
    return pa.concat_tables(kept)


def _names_beside(source: str | Path) -> str | Path:
    """STRING names its files alike, in a folder and on its server."""
    links = r"protein\.(physical\.)?links(\.detailed|\.full)?"
    if is_url(source) and re.search(links, str(source)):
        return re.sub(links, "protein.info", str(source))
    for pattern in () if is_url(source) else ("9606.protein.info*", "9606.protein.aliases*", "*protein.info*"):
        if found := sorted(Path(source).parent.glob(pattern)):
            return found[-1]
    raise LoadError(
        f"{source} names proteins by STRING's ids, such as 9606.ENSP00000000233. Download 9606.protein.info "
        "from string-db.org, and put it in the same folder."
    )


def _with_symbols(edges: pa.Table, path: Path) -> tuple[pa.Table, str]:
    ids, symbols = interactions.string_names(path).columns[:2]
    # An id without its taxon is found too.
    ids = pa.chunked_array([*ids.chunks, *pc.replace_substring(ids, "9606.", "").chunks], pa.string())
    symbols = pa.chunked_array(symbols.chunks * 2, pa.string())
    ends = [symbols.take(pc.index_in(edges[end], ids.combine_chunks())) for end in ("name_a", "name_b")]
    named = pa.table([*ends, edges["score"]], schema=EDGES).filter(pc.and_(*map(pc.is_valid, ends)))
    if not named.num_rows:
        raise LoadError(f"{path} names none of the network's proteins. Give the file of the same species.")
    return (
        named,
        f"Named the proteins from {path.name}; links left out for lack of a name: {len(edges) - len(named):,}.",
    )


def _undirected(edges: pa.Table) -> pa.Table:
    ends = edges["name_a"], edges["name_b"]
    ordered = pa.table([pc.min_element_wise(*ends), pc.max_element_wise(*ends), edges["score"]], schema=EDGES)
    names = pc.unique(pa.chunked_array([*ends[0].chunks, *ends[1].chunks], pa.string()))
    no_names = [name for name in names.to_pylist() if not split_names(name)]
    a, b, blank = pc.field("name_a"), pc.field("name_b"), pa.array(no_names, pa.string())
    distinct = ordered.filter((a != b) & ~a.isin(blank) & ~b.isin(blank))
    best = distinct.group_by(["name_a", "name_b"], use_threads=False).aggregate([("score", "max")])
    return best.select(["name_a", "name_b", "score_max"]).rename_columns(EDGES.names)
