"""MaxQuant's proteinGroups table, which has several quantities and peptide counts for each sample."""

from panelhouse.loaders.tables.grid import Grid

# The normalised quantities come first.
QUANTITIES = ("LFQ intensity ", "Reporter intensity corrected ", "Intensity ")
_NAMES = ("Protein IDs", "Majority protein IDs", "Gene names")


def with_one_quantity(grid: Grid) -> tuple[Grid, list[str]]:
    """The proteins' names and one column for each sample, with a note; any other table as it is, without one.

    Taking more quantities would count a specimen twice.
    """
    headers = grid.row(0)
    if headers[0] in _NAMES:
        for prefix in QUANTITIES:
            if any(header.startswith(prefix) for header in headers):
                kept = [at for at, header in enumerate(headers) if header in _NAMES or header.startswith(prefix)]
                note = f"Of MaxQuant's columns, those named '{prefix}...' are the samples, and their zeros are gaps."
                return grid.part(columns=kept), [note]
    return grid, []
