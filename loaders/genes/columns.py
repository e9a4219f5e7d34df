"""Which columns of a table hold gene identifiers, and the identifiers in their cells."""

import re
from collections.abc import Sequence

# Headers, reduced by `header_key`, from the most reliable kind to the least. Numbers outlive symbols.
_HEADERS = {
    "entrez": r"(ncbi)?entrez(gene)?(ids?)?|ncbi(gene)?ids?|ncbigene|locuslink(id)?|geneids?|gene",
    "ensembl": r"ensembl(gene)?(ids?)?|ensg(id)?|genestableid",
    "uniprot": r"(uniprot(kb)?|swissprot)(ids?|acc|accessions?)?|(majority)?protein(ids?|groups?|accessions?)",
    "symbol": r"(gene|hgnc|hugo|approved|official|officialgene|entrezgene)?symbols?|hgnc|hugo|ilmngene|ucscrefgenename",
    "assignment": r"geneassignment",
    "any": r"genes?|geneids?|genenames?|externalgenename|identifier|orf|target(name)?|assay|analyte",
    "refseq": r"refseq.*|gbacc|gblist|(genbank)?accession|genbank",
    "text": r"spotid\d?|mrnaassignment",
    "description": r"description|definition|(gene|protein)(description|title)|proteinnames?",
}
_HEADER_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _HEADERS.items()}
_NO_LETTERS = re.compile(r"[\W_]+")
_SEPARATOR = re.compile(r"[;|,]|///")
_BRACKETED_SYMBOL = re.compile(r"\(([A-Z][A-Za-z0-9-]+)\)(?:,? (?:transcript variant|mRNA|nuclear gene).*)?\.?$")
_NAMES_IN_TEXT = {
    "symbol": re.compile(r"\(([A-Z][A-Za-z0-9-]+)\), (?:transcript variant|mRNA|(?:long )?non-coding|micro|small )"),
    "any": re.compile(r"\b(HGNC:\d+|ENSG\d{11})\b"),
    "refseq": re.compile(r"\b([NX][MR]_\d+)\b"),
}
_NO_NAME = frozenset({"", "-", "--", "---", "na", "n/a", "#n/a", "nan", "null", "none", "nr", "intergenic"})


def header_key(header: str) -> str:
    """A header without its case, spaces and punctuation."""
    return _NO_LETTERS.sub("", header.lower())


def header_kinds(header: str) -> list[str]:
    """The kinds of identifier that a header may announce. `gene_id` may hold Entrez ids or anything else."""
    key = header_key(header)
    return [kind for kind, pattern in _HEADER_PATTERNS.items() if pattern.fullmatch(key)]


def gene_columns(headers: Sequence[str]) -> list[tuple[int, str]]:
    """The position and kind of each column of gene identifiers, the most reliable first."""
    kinds = [header_kinds(header) for header in headers]
    return [(at, kind) for kind in _HEADERS for at, found in enumerate(kinds) if kind in found]


def is_whole_number(name: str) -> bool:
    """Whether a name may be an Entrez id, which a data frame with gaps writes as 7157.0."""
    return name.removesuffix(".0").isdecimal()


def split_names(cell: str) -> list[str]:
    """The names in a cell such as `DDR1 /// MIR4640`, without the marks for none."""
    names = map(str.strip, _SEPARATOR.split(cell))
    return [name for name in names if name.lower() not in _NO_NAME]


def cell_names(cell: str, kind: str) -> list[tuple[str, str]]:
    """Each name in a cell of a column of that kind, with the kind under which to resolve it."""
    if kind == "assignment":
        entries = (entry.split("//") for entry in cell.split("///"))
        return [(name, "symbol") for entry in entries if len(entry) > 1 for name in split_names(entry[1])]
    if kind == "text":
        found = ([(name, own) for name in pattern.findall(cell)] for own, pattern in _NAMES_IN_TEXT.items())
        return next(filter(None, found), [])
    if kind == "description":
        if bracketed := _BRACKETED_SYMBOL.search(cell):
            return [(bracketed[1], "symbol")]
        return [(cell.strip(), "name")] if split_names(cell) else []
    if kind == "entrez":
        return [(name.removesuffix(".0"), kind) for name in split_names(cell) if is_whole_number(name)]
    if kind == "any":
        # A comma may be part of a gene's full name, so the resolver gets the cell whole.
        return [(cell.strip(), kind)] if split_names(cell) and not is_whole_number(cell.strip()) else []
    return [(name, kind) for name in split_names(cell)]
