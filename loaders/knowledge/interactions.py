"""STRING's and BioGRID's own downloads, which are too large to hold as text and are read block by block."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import Progress, decode, read_chunks, read_head, whole_lines
from panelhouse.loaders.genes.columns import header_key
from panelhouse.loaders.records import EDGES

# Each layout's columns for the two genes and their organisms: tab 3, tab 2 and PSI-MITAB.
_BIOGRID_LAYOUTS = (
    ("officialsymbolinteractor", "organismidinteractor"),
    ("officialsymbolinteractor", "organisminteractor"),
    ("idinteractor", "taxidinteractor"),
)
# In an aliases file, the sources that give a protein's gene symbol.
_SYMBOL_SOURCES = ("Ensembl_HGNC", "Ensembl_HGNC_symbol", "BioMart_HUGO")


def header_of(path: Path) -> list[str]:
    """The first line's headers, reduced by `header_key`."""
    line = decode(read_head(path).partition(b"\n")[0]).strip()
    return [header_key(header) for header in line.split("\t" if "\t" in line else " ")]


def is_string(path: Path) -> bool:
    """Whether a file is STRING's links as downloaded. One that has been given symbols or resaved is any edge list."""
    header, first_link = header_of(path), b"".join(read_head(path).splitlines()[1:2])
    is_own = re.fullmatch(rb"(\d+\.\S+[ \t]){2}\d+([ \t]\d+)*", first_link) is not None
    return is_own and header[:2] == ["protein1", "protein2"] and "combinedscore" in header


def biogrid_columns(header: list[str]) -> list[str] | None:
    """The columns of the two genes and of their organisms, if the header is BioGRID's."""
    layouts = ([stem + side for stem in stems for side in "ab"] for stems in _BIOGRID_LAYOUTS)
    return next((columns for columns in layouts if set(columns) <= set(header)), None)


def string_edges(path: Path, progress: Progress | None) -> Iterator[pa.Table]:
    """Links with their combined score, from 0 to 1000."""
    for block in _blocks(path, ["protein1", "protein2", "combinedscore"], progress):
        yield block.rename_columns(EDGES.names)


def biogrid_edges(path: Path, columns: list[str], progress: Progress | None) -> Iterator[pa.Table]:
    """Interactions between two human genes. BioGRID's scores differ in meaning between studies and are left out."""
    for block in _blocks(path, columns, progress):
        is_human = (pc.match_substring_regex(block[column], r"^(taxid:)?9606\b") for column in columns[2:])
        human = block.filter(pc.and_(*is_human))
        genes = [pc.replace_substring(human[column], "entrez gene/locuslink:", "") for column in columns[:2]]
        yield pa.table([*genes, pa.nulls(human.num_rows, pa.float64())], schema=EDGES)


def string_names(path: Path) -> pa.Table:
    """Protein ids and their gene symbols, from STRING's protein.info or protein.aliases file."""
    header = header_of(path)
    if header[1:2] == ["preferredname"]:
        return pa.concat_tables(_blocks(path, header[:2], None))
    if header[1:] == ["alias", "source"]:
        is_symbol = pc.field("source").isin(_SYMBOL_SOURCES)
        return pa.concat_tables(block.filter(is_symbol) for block in _blocks(path, header, None))
    raise LoadError(f"{path} is not STRING's protein.info or protein.aliases file. Download one of those.")


def _blocks(path: Path, columns: Sequence[str], progress: Progress | None) -> Iterator[pa.Table]:
    header = header_of(path)
    blocks = whole_lines(read_chunks(path, progress=progress), path)
    first, _, rest = next(blocks).partition(b"\n")
    types = {column: pa.float64() if column == "combinedscore" else pa.string() for column in columns}
    yield pa.schema(types).empty_table()
    for block in filter(bytes.strip, chain([rest], blocks)):
        try:
            yield pyarrow.csv.read_csv(
                pa.BufferReader(block),
                pyarrow.csv.ReadOptions(column_names=header, block_size=len(block) + 1, use_threads=False),
                pyarrow.csv.ParseOptions(delimiter="\t" if b"\t" in first else " ", quote_char=False),
                pyarrow.csv.ConvertOptions(include_columns=columns, column_types=types),
            )
        except pa.ArrowInvalid as error:
            problem = re.sub(r"Row #\d+: ", "", str(error))[:160]  # The library counts within the block.
            raise LoadError(f"{path} is cut off or damaged ({problem}). Download it again.") from None
