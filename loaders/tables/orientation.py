"""Whether a table's rows or its columns are the samples."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from panelhouse.loaders.choices import Orientation
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.genes.resolver import shipped_resolver
from panelhouse.loaders.tables.cells import EMPTY, NUMBER, TEXT
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.ids import below_banners
from panelhouse.loaders.tables.likeness import lead_of_columns_as_features
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.vocabulary import (
    IdHeader,
    describes_only_features,
    edge_positions,
    id_header,
    is_annotation_header,
    is_fact_name,
    is_feature_id_header,
)

_FEATURE_ID = re.compile(
    r"(?i).*_[as]t|(ILMN_|A_\d+_P|cg|rs|ENS[A-Z]+|HMDB|OTU_?|ASV_?|seq\.)\d.*|(hsa|mmu|rno)[-._].*|(mir|let)-.*"
    r"|[kpcofgs]__.*|(gene|probe|feature|protein|marker|peak|var|metabolite)[ _.-]?\d+"
)
_SAMPLE_ID = re.compile(
    r"(?i)(GSM|[SED]RR|SAMN)\d+.*|TCGA[-.].*|GTEX[-.].*|.*\.cel(\.gz)?"
    r"|(s|sample|patient|pt|subject|donor|case|control|ctrl?|healthy|normal|tumou?r|lib(rary)?)[ _.-]?\d+"
    r"|(sample|patient|subject|donor)[ _.-]?\d+[ _.-].*"
)
_SAMPLE = 100
_STRONG = 8
_CLEAR_LEAD = 0.4


def find_orientation(grid: Grid, request: Request) -> Orientation:
    """Known ids of samples or features decide; without them, the table's names and values, if they are clear."""
    if grid.kinds[1:, 1:].max(initial=EMPTY) < NUMBER and not request.features:
        return Orientation.ROWS
    header, first = grid.row(0), grid.column(0)
    for known, as_header, as_column in (
        (request.features, Orientation.ROWS, Orientation.COLUMNS),
        (request.samples, Orientation.COLUMNS, Orientation.ROWS),
    ):
        across, down = (_known(names, known) for names in (header, first[1:]))
        if max(across, down) > 2 * min(across, down) and (known is request.features or max(across, down) > 1):
            return as_header if across > down else as_column
    # Repeated names above the header are the samples' labels, unless what lies below shows otherwise.
    if (lower := below_banners(grid)).shape != grid.shape:
        for_rows, for_columns = _weights(lower, lower.row(0), lower.column(0))
        if for_rows > for_columns:
            return Orientation.ROWS
    for_rows, for_columns = _weights(grid, header, first)
    for_columns += 3 if request.columns else 0
    is_contested = min(for_rows, for_columns) >= _STRONG and abs(for_rows - for_columns) < 3
    if for_rows == for_columns or is_contested:
        raise LoadError(
            f"{grid.name} does not show whether its samples are the rows ({', '.join(first[1:4])}) or the "
            f"columns ({', '.join(header[1:4])}). Say which with --orientation rows or --orientation columns."
        )
    return Orientation.ROWS if for_rows > for_columns else Orientation.COLUMNS


def _known(names: list[str], known: Collection[str]) -> int:
    """How many of the names are known. Numbers coincide by chance, so they count only where most of them match."""
    found = [name for name in names if name in known]
    words = sum(not name.isdecimal() for name in found)
    return len(found) if 2 * len(found) > min(len(names), len(known)) else words


def _weights(grid: Grid, header: list[str], first: list[str]) -> tuple[int, int]:
    """Of the signs that the rows are samples, and of those that the columns are."""
    rows, columns = (np.unique(np.linspace(1, size - 1, _SAMPLE, dtype=int)) for size in grid.shape)
    lead = lead_of_columns_as_features(grid.part(rows, columns).numbers) if min(grid.shape) > 1 else 0.0
    for_rows = _signs_of_rows(grid, header, first) + 2 * (id_header(header[0]) >= IdHeader.PERSON)
    for_columns = _signs_of_rows(grid.transposed(), first, header) + 2 * is_feature_id_header(header[0])
    return for_rows + 2 * (lead > _CLEAR_LEAD), for_columns + 2 * (lead < -_CLEAR_LEAD)


def _signs_of_rows(grid: Grid, header: list[str], first: list[str]) -> int:
    """The weight of the signs that the rows are samples."""
    height, width = grid.shape
    edges = edge_positions(width)[1:]
    kinds = grid.part(slice(1, None), edges).kinds
    is_text = (kinds == TEXT).sum(axis=0) > (kinds >= NUMBER).sum(axis=0)
    words = [header[at] for at, text in zip(edges, is_text, strict=True) if text]
    is_annotated = any(is_annotation_header(header[at]) for at in edges if header[at].lower() != "target")
    # Samples too are named `control` or `Patient 1`, so a fact must be a rarity among the names.
    facts = [header[at] for at in edges if is_fact_name(header[at]) and not is_annotation_header(header[at])]
    facts = [fact for fact in facts if not _SAMPLE_ID.fullmatch(fact) and not re.search(r"\d$", fact)]
    facts = [fact for fact in facts if header.count(fact) == 1 and fact.lower() not in ("case", "control")]
    resolver = shipped_resolver()
    names, ids = _spread(header[1:]), _spread(first[1:])
    genes = [name for name in names if not name.isdecimal() and not re.fullmatch(r"[A-Z]\d\d?", name)]
    signs = (
        (5, any(fact in words for fact in facts)),
        (3, 0 < len(facts) <= len(edges) / 2),
        (1, bool(words) and not is_annotated),
        (3, _most(ids, [name for name in ids if _SAMPLE_ID.fullmatch(name)])),
        (3, _most(names, [name for name in names if _FEATURE_ID.fullmatch(name)])),
        (3, _most(names, [name for name in genes if resolver.is_known(name)])),
        (3, any(is_annotation_header(name) for name in first[1:6] if name.lower() != "target")),
        (5, _has_row_of_genes(grid, first)),
        (10, sum(map(describes_only_features, first[1:40])) > 1),
        (3, _has_labels(ids)),
        (1, width > max(1000, 5 * height)),
    )
    return sum(weight for weight, is_seen in signs if is_seen)


def _has_row_of_genes(grid: Grid, first: list[str]) -> bool:
    """Whether one of the first rows says that it names genes or proteins, and does."""
    resolver = shipped_resolver()
    for row in [row for row in range(1, min(len(first), 6)) if is_feature_id_header(first[row])]:
        cells = grid.part([row], slice(1, _SAMPLE)).row(0)
        if _most(cells, [cell for cell in cells if not cell.isdecimal() and resolver.is_known(cell)]):
            return True
    return False


def _has_labels(names: Sequence[str]) -> bool:
    """Whether a few names repeat, as AD, AD.1, AD.2, control, control.1 do; features have names of their own."""
    stems = {re.sub(r"[ _.]\d+$", "", name) for name in names}
    return len(stems) <= min(len(names) / 2, 12) and (len(stems) > 1 or len(set(names)) == 1)


def _spread(names: list[str]) -> list[str]:
    return [names[at] for at in np.linspace(0, len(names) - 1, min(len(names), 100), dtype=int)]


def _most(names: list[str], chosen: list[str]) -> bool:
    return 5 * len(chosen) > 2 * len(names)
