"""The sentences of the commands that test markers one by one."""

from panelhouse.analysis.errors import joined
from panelhouse.analysis.meta import FDR_LEVEL, MetaResult
from panelhouse.notes import CountedOnce
from panelhouse.wording.sentences import word


@word.register
def _meta(note: MetaResult) -> str:
    said = [
        f"{note.n_found:,} of {note.n_markers:,} markers differ between cases and controls over "
        f"{joined(note.cohorts)} (FDR < {FDR_LEVEL})."
    ]
    if note.n_found:
        said.append(f"{note.n_robust:,} of them keep p < 0.05 without any one cohort.")
    if note.n_unshared:
        said.append(f"{note.n_unshared:,} more are measured in one cohort only.")
    return " ".join([*said, "The tables meta_statistics and meta_effects have all."])


@word.register
def _counted_once(note: CountedOnce) -> str:
    said = f"{note.cohort} shares {note.n_samples} of its samples, or their donors, with {joined(note.others)}."
    return f"{said} They count there only." if note.is_kept else f"{said} Too few others remain, so it is left out."
