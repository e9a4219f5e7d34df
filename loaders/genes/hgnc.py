"""HGNC's table of approved human genes: the one that is shipped, or a download."""

from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import read_text
from panelhouse.loaders.genes.columns import header_key

# Our columns, and their headers in the complete set and in custom downloads.
_HEADERS = {
    "symbol": ("symbol", "approvedsymbol"),
    "hgnc": ("hgncid",),
    "name": ("name", "approvedname"),
    "previous": ("prevsymbol", "previoussymbols"),
    "alias": ("aliassymbol", "aliassymbols", "synonyms"),
    "entrez": ("entrezid", "ncbigeneid", "ncbigeneidsuppliedbyncbi"),
    "ensembl": ("ensemblgeneid", "ensemblidsuppliedbyensembl"),
    "uniprot": ("uniprotids", "uniprotidsuppliedbyuniprot"),
    "refseq": ("refseqaccession", "refseqids", "refseqsuppliedbyncbi"),
    "genbank": ("ena", "accessionnumbers"),
}
# One row per approved gene. A cell is null, or has its values joined by "|".
HGNC = pa.schema([(column, pa.string()) for column in _HEADERS])
SHIPPED = Path(__file__).resolve().parents[1] / "data" / "hgnc.parquet"


@cache
def shipped_hgnc() -> pa.Table:
    """The table in the package. It has no RefSeq or GenBank accessions."""
    return pyarrow.parquet.ParquetFile(SHIPPED).read()


def read_hgnc(path: Path) -> pa.Table:
    """HGNC's complete set or a custom download, tab-separated, without the withdrawn entries."""
    table = _read_columns(path)
    if "status" in table.column_names:
        table = table.filter(pc.equal(table["status"], "Approved"))
    columns = {column: _merged(table, column) for column in _HEADERS}
    genes = pa.table(columns, schema=HGNC).filter(pc.is_valid(columns["symbol"]))
    if not genes.num_rows:
        raise LoadError(f"{path} has no approved genes. Download HGNC's complete set again.")
    return genes


def _read_columns(path: Path) -> pa.Table:
    header, _, body = read_text(path).partition("\n")
    keys = [header_key(name) for name in header.split("\t")]
    if not all(set(_HEADERS[column]) & set(keys) for column in ("symbol", "hgnc")):
        raise LoadError(
            f"{path} has no tab-separated columns for the HGNC ID and the approved symbol. "
            "Give hgnc_complete_set.txt, or a custom download, from genenames.org."
        )
    if len(set(keys)) < len(keys):
        raise LoadError(f"{path} has a column twice. Download HGNC's complete set again.")
    options = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(keys, pa.string()), null_values=[""], strings_can_be_null=True
    )
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(body.encode()),
            pyarrow.csv.ReadOptions(column_names=keys),
            pyarrow.csv.ParseOptions(delimiter="\t"),
            options,
        )
    except pa.ArrowInvalid as error:
        raise LoadError(f"{path} is cut off or damaged ({str(error)[:120]}). Download it again.") from None


def _merged(table: pa.Table, column: str) -> pa.ChunkedArray:
    """A custom download may have HGNC's own cross-reference and the other database's; HGNC's comes first."""
    sources = [table[header] for header in _HEADERS[column] if header in table.column_names]
    cells = pc.coalesce(*sources, pa.chunked_array([pa.nulls(table.num_rows, pa.string())]))
    return cells if column in ("symbol", "name") else pc.replace_substring_regex(cells, r"\s*,\s*", "|")
