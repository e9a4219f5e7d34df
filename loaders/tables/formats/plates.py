"""The attributes that plate-based assays give their samples, under the same keys whoever made the assay."""

from collections import Counter

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.sheets import Facts

PLATE, QC, SAMPLE_TYPE = "plate", "qc", "sample type"
STUDY_SAMPLE, PASSED = "sample", "pass"


def control_sample_notes(facts: Facts) -> list[str]:
    """How many samples are the assay's own, and how many did not pass its checks."""
    notes = []
    for key, usual, what in ((SAMPLE_TYPE, STUDY_SAMPLE, "The assay's own samples"), (QC, PASSED, "Flagged samples")):
        if counts := Counter(text for text in facts.get(key, {}).values() if text != usual):
            found = ", ".join(f"{count:,} {text}" for text, count in counts.items())
            notes.append(f"{what}: {found}. They are loaded; define --where '{key}={usual}' leaves them out.")
    return notes


def refuse_columns(file: TableFile, request: Request) -> None:
    """These formats have one quantity, and their columns are the markers."""
    if request.columns:
        raise LoadError(f"The columns of {file.name} are its assays. Choose among them with --markers, not --columns.")
