"""HGNC's table of approved human genes: its columns, and the copy that is shipped."""

from functools import cache
from pathlib import Path

import pyarrow as pa

# Our columns, and their headers in the complete set and in custom downloads.
HEADERS = {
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
HGNC = pa.schema([(column, pa.string()) for column in HEADERS])
SHIPPED = Path(__file__).resolve().parents[1] / "data" / "hgnc.parquet"


@cache
def shipped_hgnc(*columns: str) -> pa.Table:
    """The table in the package, or only these columns of it. It has no GenBank accessions."""
    from pyarrow.parquet import ParquetFile

    return ParquetFile(SHIPPED).read(list(dict.fromkeys(columns)) or None)
