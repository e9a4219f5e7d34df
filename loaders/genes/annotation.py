"""Gene names and control features from a platform table or feature sheet."""

import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse

import pyarrow as pa

from panelhouse.loaders.arrays import text_array, text_table
from panelhouse.loaders.genes.columns import cell_names, gene_columns, header_key, header_kinds, is_whole_number
from panelhouse.loaders.genes.resolver import shipped_resolver, without_unit
from panelhouse.loaders.records import FEATURE_NAMES, READ_COUNTER

_CONTROL_ID = re.compile(
    r"AFFX[-_.]|ERCC-\d{5}|Internal_\d|Control~|REV__|CON__|\([+-]\)E1A_r60|(NEG|POS)_[A-H]\b|NegativeControl"
    rf"|(GE_)?(Bright|Dark)Corner|\(-\)3xSLv1|({READ_COUNTER.pattern})\Z"
)
# For each group of headers, the cells that mark a control. Agilent writes FALSE, or pos, neg and ignore.
_CONTROL_CELLS = {
    r"(is)?control|controltype": r"true|t|yes|y|x|-?1(\.0)?|pos(itive)?|neg(ative)?|ignore|control",
    r"category|(probe|probeset|sequence|feature|reporter|spot)?type|spotid|codeclass|reportergroup(role)?": (
        r"(--)?(affx[ _]|internal |(neg|pos)(ative|itive)?[ _])?control([ _]sequence|->.*)?|normgene->.*"
        r"|negative|positive|blank( well)?|empty|buffer|spike[ _-]?in"
    ),
    r"reportergroup(name|id)": r"negative|biotin|labeling|housekeeping|cy3_hyb|(low|high)_stringency_hyb|ercc.*",
    r"source|species": r"ilmn[ _]controls?",
    r"description|name": r"(internal |negative |positive )?control|buffer|empty|internal_\d+|control~.*",
}
# Prefixes that software gives to unnamed columns. Some of the results, such as X11 and F2, are gene names.
_NUMBERED = re.compile(r"([A-Za-z]*[ _.]?)(\d+)")
_NOT_NUMBERS = re.compile(r"[^\d\s.,;|/]")
_LEAST_GENE_SHARE, _MOSTLY_GENES = 0.2, 0.6
_WHOLE_ASSAY, _MOST_NAMES = 200, 50
_ASSAY_HEADERS = ("assay", "analyte", "target", "targetname")
_SHORT = re.compile(r"[A-Za-z]{1,4}|[A-Za-z][-_ ]?\d+|Ig[A-Z]\d|[A-Z][a-z]\d?\+?")
# Illumina's platforms give their control probes these as symbols. thrB is a bacterial spike, and not THRB.
_ILLUMINA_ID = re.compile(r"(ILMN_)?\d+")
_ILLUMINA_CONTROL = re.compile(r"thrB|lysA|pheA|trpF|phage_lambda.*|permuted_negative|negative_\d+|ERCC-\d+.*")


def is_control_id(feature_id: str) -> bool:
    """Whether the id alone marks a control feature, as AFFX and ERCC ids do."""
    return bool(_CONTROL_ID.match(feature_id))


def control_ids(feature_ids: Iterable[str]) -> set[str]:
    """Those for which `is_control_id` holds."""
    return set(filter(_CONTROL_ID.match, feature_ids))


def feature_annotation(table: pa.Table, id_column: str) -> tuple[pa.Table, frozenset[str]]:
    """The gene names of each feature of an all-text table, and the ids of its controls.

    A feature takes its names from the most reliable column that names a known gene, so a retired Entrez id
    gives way to the symbol beside it. If no column does, all its names are kept for a newer HGNC table.
    """
    headers = table.column_names
    ids = _cells(table, headers.index(id_column))
    controls = _controls(table, ids)
    resolver = shipped_resolver()
    names: dict[str, list[tuple[str, str]]] = {feature_id: [] for feature_id in ids}
    settled = {"", *controls}
    for position, kind in [*_entrez_in_ids(table, ids), *gene_columns(headers)]:
        cells = _cells(table, position)
        chance = _chance_names(cells) if header_key(headers[position]) in _ASSAY_HEADERS else set()
        for feature_id, cell in zip(ids, cells, strict=True):
            if cell and feature_id not in settled and cell not in chance:
                found = _one_for_each_gene(cell_names(cell, kind))
                if any(resolver.match(*name).genes for name in found):
                    names[feature_id] = found
                    settled.add(feature_id)
                elif kind != "description":
                    names[feature_id] += found
    rows = [(feature_id, *name) for feature_id, found in names.items() for name in dict.fromkeys(found)]
    return text_table(rows, FEATURE_NAMES), controls


def telling_columns(headers: Sequence[str]) -> list[int]:
    """The first column, which has the ids, and those that may give genes or mark controls."""
    marking = [at for at, header in enumerate(headers) if re.fullmatch("|".join(_CONTROL_CELLS), header_key(header))]
    return sorted({0, *marking, *(at for at, _ in gene_columns(headers))})


def names_from_ids(feature_ids: Sequence[str], *, header: str = "") -> pa.Table:
    """The features' own ids as gene names, where they are gene names.

    Numbers are Entrez ids only under a `header` that says so. Among ids that are mostly something else, such
    as probes or metabolites, a match with an alias is chance, and only exact symbols and accessions count.
    """
    ids = list(filterfalse(_CONTROL_ID.match, feature_ids))
    if _are_serial(ids):
        return text_table([], FEATURE_NAMES)
    if "entrez" in header_kinds(header):
        numbers = [(number, number.removesuffix(".0"), "entrez") for number in ids if is_whole_number(number)]
    else:
        numbers = []
    words = list(filter(_NOT_NUMBERS.search, ids))
    resolver = shipped_resolver()
    sample = words[:: len(words) // 500 + 1]
    if sum(bool(resolver.match(word, "any").genes) for word in sample) < _LEAST_GENE_SHARE * len(sample):
        words = [word for word in words if resolver.is_exact(word)]
        # C3 is a carnitine too.
        words = [word for word in words if len(word) > 3 or not re.fullmatch(r"[A-Z]\d+", word)]
    if 2 * sum(word.endswith("_1") for word in words) > len(words) > 4:
        # Where most names end so, the ending is no part of them, and EGF_1 cannot be EGF1.
        return text_table([(word, word.removesuffix("_1"), "assay") for word in words], FEATURE_NAMES)
    chance = _chance_names(words)
    own = text_array([word for word in words if word not in chance])
    as_names = pa.Table.from_arrays([own, own, pa.repeat(text_array(["any"])[0], len(own))], schema=FEATURE_NAMES)
    return pa.concat_tables([text_table(numbers, FEATURE_NAMES), as_names])


def _chance_names(names: Sequence[str]) -> set[str]:
    """The short names that are no symbols, unless the names are those of a whole assay of genes.

    Nearly any short abbreviation is some gene's alias: IgA, T4, Hb and Na all are, and Tyr is TYR in another case.
    """
    resolver = shipped_resolver()
    sample = [name for name in names[:: len(names) // 500 + 1] if name]
    share = sum(map(resolver.is_known, sample)) / max(len(sample), 1)
    if share >= _MOSTLY_GENES and len(sample) >= _WHOLE_ASSAY:
        return set()
    chance = set()
    for name in names:
        bare = without_unit(name)
        if _SHORT.fullmatch(bare) and not resolver.is_exact(bare):
            method = resolver.match(bare, "any").method
            is_long = len(bare) > 3 and bare[0].isupper()
            if not ((method == "symbol" and share >= _MOSTLY_GENES) or (method in ("symbol", "previous") and is_long)):
                chance.add(name)
    return chance


def _entrez_in_ids(table: pa.Table, ids: list[str]) -> list[tuple[int, str]]:
    """Brainarray names a probe set by its Entrez id, as in 1000_at, and repeats the number under ORF or SPOT_ID."""
    candidates = [at for at, header in enumerate(table.column_names) if header_key(header) in ("orf", "spotid")]
    return [
        (at, "entrez")
        for at in candidates
        if 2 * sum(id_ == f"{cell}_at" for id_, cell in zip(ids, _cells(table, at), strict=True)) > len(ids)
    ]


def _one_for_each_gene(names: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A protein group may list thousands of accessions, which mostly mean the same few genes or none."""
    if len(names) <= _MOST_NAMES:
        return names
    return list({shipped_resolver().match(*name).genes: name for name in reversed(names)}.values())[::-1]


def _are_serial(ids: Sequence[str]) -> bool:
    """Whether the ids only count the features: X1, X2, X3, or any choice from X and V numbers."""
    prefixes, numbers = set(), []
    for feature_id in ids:
        if not (parts := _NUMBERED.fullmatch(feature_id)) or len(parts[2]) > 9:
            return False
        prefixes.add(parts[1].upper())
        numbers.append(int(parts[2]))
    return len(prefixes) == 1 and (prefixes <= {"X", "V"} or 1 < len(numbers) >= max(numbers))


def _cells(table: pa.Table, position: int) -> list[str]:
    return [cell.strip() if cell else "" for cell in table.column(position).to_pylist()]


def _controls(table: pa.Table, ids: list[str]) -> frozenset[str]:
    controls = control_ids(ids)
    for position, header in enumerate(table.column_names):
        for headers, pattern in _CONTROL_CELLS.items():
            if re.fullmatch(headers, header_key(header)):
                cells = _cells(table, position)
                marks = set(filter(re.compile(pattern, re.IGNORECASE).fullmatch, set(cells)))
                controls.update(id_ for id_, cell in zip(ids, cells, strict=True) if cell in marks)
        if "symbol" in header_kinds(header):
            symbols = zip(ids, _cells(table, position), strict=True)
            controls.update(
                id_ for id_, cell in symbols if _ILLUMINA_ID.fullmatch(id_) and _ILLUMINA_CONTROL.fullmatch(cell)
            )
    return frozenset(controls - {""})
