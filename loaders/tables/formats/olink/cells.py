"""What Olink's two layouts write alike."""

import re
from collections.abc import Sequence

from panelhouse.loaders.tables.cells import TEXT
from panelhouse.loaders.tables.formats.plates import PASSED
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.missing import Missing

_CONTROL_ASSAY = re.compile(r"(?i).*\b(ctrl|control)\b.*|.*_ctrl")
_NO_VALUE = Missing.of(["No Data", "> ULOQ", ">ULOQ"])


def mark_gaps(block: Grid) -> list[str]:
    """Make gaps of the software's words for a value that it does not give, and count them."""
    before = (block.kinds == TEXT).sum()
    _NO_VALUE.mark_words(block)
    count = before - (block.kinds == TEXT).sum()
    return [f"Cells with 'No Data' or '> ULOQ' were loaded as gaps: {count:,}."] if count else []


def is_control(*names: str) -> bool:
    return any(map(_CONTROL_ASSAY.fullmatch, names))


def separated(accessions: Sequence[str]) -> list[str]:
    """An assay for a complex joins its proteins with `_`."""
    return [cell.replace("_", ";") for cell in accessions]


def worst(flags: Sequence[str]) -> str:
    found = sorted({flag.lower() for flag in flags} - {PASSED, "na"})
    return found[0] if found else PASSED


def highest(limits: dict[str, list[str]]) -> dict[str, str]:
    numbers = {
        id_: [text for text in own if re.fullmatch(r"-?\d+(\.\d+)?(e-?\d+)?", text)] for id_, own in limits.items()
    }
    return {id_: max(own, key=float) for id_, own in numbers.items() if own}
