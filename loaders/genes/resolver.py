"""Gene names of any kind to current HGNC symbols. A name that could mean several genes is never guessed."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

import pyarrow as pa

from panelhouse.loaders.arrays import text_table
from panelhouse.loaders.genes.columns import cell_names, is_whole_number, split_names
from panelhouse.loaders.genes.hgnc import shipped_hgnc
from panelhouse.loaders.genes.index import Index

RESOLUTIONS = pa.schema([(name, pa.string()) for name in ("name", "kind", "gene_symbol", "method", "candidates")])

# Each pattern captures the accession without its version or isoform.
_ACCESSION = re.compile(
    r"(?P<entrez>\d+)(?:\.0)?|(?P<ensembl>ENSG\d{11})(?:\.\d+)?(?:_AT)?|(?P<hgnc>HGNC:\d+)"
    r"|(?P<refseq>[NX][MRG]_\d+)(?:\.\d+)?"
    r"|(?:(?:SP|TR)\|)?(?P<uniprot>[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})"
    r"(?:-\d+)?(?:\|\w+_HUMAN)?"
)
_MONTH = "(?:JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEPT?|OCT|NOV|DEC|MRZ|OKT|DEZ)"
_DATE = re.compile(
    rf"\d\d?[-/. ]+{_MONTH}(?:[-/ ]\d+)?|{_MONTH}[-/ ]\d\d?|\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}(?:[ T][\d:]+)?"
)
# The s of a soluble form, and the suffix that software adds to keep names distinct.
_DECORATION = re.compile(r"^s(?=[A-Z]{3})|[_.]1$")
_UNIT = re.compile(r"(?i) ?[ _(\[][fpnuµμm]?(g|mol|i?u) ?[/_] ?[mdµμu]?l[)\]]?$")  # As in IL6 (pg/mL).
_HOMODIMER = re.compile(r"[-_ ]([A-Z])\1$")  # PDGF-BB is two chains of PDGFB.
_GREEK = {"ALPHA": "A", "BETA": "B", "GAMMA": "G", "DELTA": "D"}
_GREEK |= dict(zip("\u0391\u0392\u0393\u0394", "ABGD", strict=True))
# Punctuation between digits stays, or KRTAP1-1 would be KRTAP11.
_PUNCTUATION = "-_., \u00a0\u2010\u2011\u2012\u2013\u2014"
_BETWEEN_DIGITS = re.compile(rf"[{_PUNCTUATION}](?<=\d.)[{_PUNCTUATION}]*(?=\d)")
_REPLACEMENTS = _GREEK | dict.fromkeys(_PUNCTUATION, "")


class Match(NamedTuple):
    """The genes that a name stands for, how that was decided, and the genes that it might stand for."""

    genes: tuple[str, ...]
    method: str
    candidates: tuple[str, ...] = ()


_UNRESOLVED = Match((), "unresolved")


def resolve(names: pa.Table, hgnc: pa.Table | None = None) -> pa.Table:
    """One row per distinct (name, kind) and gene; one with no gene, and the reason, for a name without any."""
    resolver = shipped_resolver() if hgnc is None else Resolver(hgnc)
    rows: list[tuple[str | None, ...]] = []
    for name, kind in dict.fromkeys(zip(names["name"].to_pylist(), names["kind"].to_pylist(), strict=True)):
        genes, method, candidates = resolver.match(name or "", kind)
        for gene in genes or [None]:
            rows.append((name, kind, gene, method, ", ".join(candidates) or None))
    return text_table(rows, RESOLUTIONS)


def without_unit(name: str) -> str:
    """`IL6` for `IL6 (pg/mL)`."""
    name = name.strip()
    return _UNIT.sub("", name) if "/" in name or "_" in name else name


@cache
def shipped_resolver() -> "Resolver":
    """The resolver over the HGNC table that the package ships."""
    return Resolver(None)


class Resolver:
    """Looks names up in one HGNC table, or else in the shipped one, indexing each column when it is first needed."""

    def __init__(self, hgnc: pa.Table | None) -> None:
        self._hgnc = hgnc
        self._indexes: dict[str, Index] = {}

    @cached_property
    def symbols(self) -> frozenset[str]:
        """The current symbols, letter for letter."""
        return frozenset(self._index("symbol").genes)

    def match(self, name: str, kind: str) -> Match:
        """`kind` is entrez, ensembl, uniprot, refseq, symbol, name (a gene's full name), assay or any."""
        key = name.strip().upper()
        if kind == "name":
            return _only(self._index("name").get(key), "name")
        if kind == "assay":
            return self._by_spelling(name) or self._by_group(name, "any")
        if kind in ("symbol", "any"):
            return self._by_any(without_unit(name), numbers_are_entrez=kind == "any")
        return self._by_accession(key) or self._by_genbank(key) or self._by_group(key, kind)

    def is_exact(self, name: str) -> bool:
        """Whether a name is a current symbol, letter for letter, or has the form of an accession."""
        return name in self.symbols or bool(_ACCESSION.fullmatch(name))

    def is_known(self, name: str) -> bool:
        """A quick sign of a gene's name: the start of it is a symbol, hyphens aside, or like an accession."""
        start = re.split(r"[;|/]|_1$", name.upper())[0]
        return start.replace("-", "") in self._index("symbol") or bool(_ACCESSION.fullmatch(start))

    def _by_any(self, name: str, *, numbers_are_entrez: bool) -> Match:
        key = name.upper()
        if genes := self._index("symbol").get(key):
            # PlGF and CgA are not PLGF and CGA in another case, but abbreviations in their own right.
            is_symbol = name in (key, *genes, key.lower(), key.capitalize())
            return _only(genes if is_symbol else _union([genes, self._index("alias").get(key)]), "symbol")
        if _DATE.fullmatch(key):
            return Match((), "date")
        if is_whole_number(key):
            return (numbers_are_entrez and self._by_accession(key)) or _UNRESOLVED
        for column in ("previous", "alias"):
            if genes := self._index(column).get(key):
                return _only(genes, column)
        if match := self._by_accession(key):
            return match
        if genes := self._index("name").get(key):
            return _only(genes, "name")
        return self._by_spelling(name) or self._by_group(name, "any")

    def _by_accession(self, key: str) -> Match | None:
        if not (found := _ACCESSION.fullmatch(key)):
            return None
        column = str(found.lastgroup)
        genes = self._index(column).get(found[column])
        if not genes and column == "refseq" and self._hgnc is not None:
            # HGNC's own downloads list one transcript of a gene; the shipped table has them all.
            genes = _union(self.match(gene, "symbol").genes for gene in shipped_resolver().match(key, column).genes)
        # Several genes can encode one protein, as the histone genes do.
        return Match(genes, column) if genes and column == "uniprot" else _only(genes, column)

    def _by_genbank(self, key: str) -> Match | None:
        genes = self._index("genbank").get(key.partition(".")[0])
        return _only(genes, "genbank") if genes else None

    def _by_spelling(self, name: str) -> Match | None:
        if not (genes := self._readings(name)):
            return None
        # Aliases of three characters are so many that NT-3 meets NT3, of an unrelated gene, by chance.
        key = _spelling(name.upper())
        is_chance = len(key) < min(4, len(name)) and not any(key in self._index(c) for c in ("symbol", "previous"))
        return Match((), "ambiguous", genes) if is_chance else _only(genes, "spelling")

    def _readings(self, name: str) -> tuple[str, ...]:
        """Every gene that an assay's spelling could mean.

        A current symbol has no priority here: on a cytokine array AR_1 is amphiregulin, not the gene AR.
        """
        readings = {name, _DECORATION.sub("", name), _HOMODIMER.sub(r"\1", _DECORATION.sub("", name))}
        return _union(self._spellings.get(_spelling(reading.upper())) for reading in readings)

    def _by_group(self, key: str, kind: str) -> Match:
        """A protein group or other list gives all its genes; synonyms, as in CCL18/PARC, the one they share."""
        if " // " in key:
            parts = [name for name, _ in cell_names(key, "assignment")]
        elif len(parts := split_names(key)) < 2 or ("," in key and any(" " in part for part in parts)):
            return self._by_synonyms(key) if kind == "any" else _UNRESOLVED
        if not all(part.isdecimal() for part in parts):
            parts = [part for part in parts if not part.isdecimal()]  # As in 1,5-anhydroglucitol.
        matches = [self.match(part, kind) for part in parts]
        if genes := _union(match.genes for match in matches):
            return Match(genes, "group")
        return next((match for match in matches if match != _UNRESOLVED), _UNRESOLVED)

    def _by_synonyms(self, key: str) -> Match:
        parts = [part.strip() for part in re.split(r"[/()]", re.sub(r"_1$", "", key)) if part.strip()]
        if len(parts) < 2:
            return _UNRESOLVED
        return _only(tuple(sorted(set.intersection(*(set(self._readings(p)) for p in parts)))), "spelling")

    def _index(self, column: str) -> Index:
        if column not in self._indexes:
            hgnc = shipped_hgnc("symbol", column) if self._hgnc is None else self._hgnc
            self._indexes[column] = Index.of(hgnc, column)
        return self._indexes[column]

    @cached_property
    def _spellings(self) -> Index:
        indexes = [self._index(column) for column in ("symbol", "previous", "alias", "name")]
        names = "\n".join(key.replace("\n", " ") for index in indexes for key in index.keys)
        return Index(_spelling(names).split("\n"), [gene for index in indexes for gene in index.genes])


def _spelling(text: str) -> str:
    """Upper-case text without punctuation, and with Greek letters as Latin ones."""
    text = _BETWEEN_DIGITS.sub(":", text)
    for old, new in _REPLACEMENTS.items():
        text = text.replace(old, new)
    return text


def _union(groups: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(sorted({gene for genes in groups for gene in genes}))


def _only(genes: tuple[str, ...], method: str) -> Match:
    if len(genes) > 1:
        return Match((), "ambiguous", genes)
    return Match(genes, method) if genes else _UNRESOLVED
