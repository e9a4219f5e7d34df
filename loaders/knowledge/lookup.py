"""What the readers of lists and networks share: their file, and finding genes in it."""

from collections.abc import Sequence
from pathlib import Path

from panelhouse.loaders.files import Progress, is_url
from panelhouse.loaders.genes.columns import is_whole_number
from panelhouse.loaders.genes.resolver import shipped_resolver


def local_file(source: str | Path, progress: Progress | None) -> tuple[Path, str | None]:
    """The file to read, downloaded if need be, and its address if it was."""
    if is_url(source):
        from panelhouse.loaders.download import fetch  # Local files need no HTTP client.

        return fetch(str(source), progress=progress), str(source)
    return Path(source), None


def is_gene(name: str) -> bool:
    """Whether a name is some gene's, even if it is not clear whose. Many a plain word is an alias by chance."""
    method = shipped_resolver().match(name, "any").method
    is_word = name.isalpha() and (name.islower() or name[1:].islower())
    return method in ("symbol", "name") if is_word else method != "unresolved"


def columns_of_genes(columns: Sequence[Sequence[str]]) -> list[int]:
    """The columns that mostly name genes. Any whole number may be an Entrez id, so those come last."""
    samples = [[cell for cell in column[:: len(column) // 50 + 1] if cell] for column in columns]
    for counts in (lambda cell: not is_whole_number(cell) and is_gene(cell), is_whole_number):
        if found := [at for at, cells in enumerate(samples) if 2 * sum(map(counts, cells)) > len(cells)]:
            return found
    return []
