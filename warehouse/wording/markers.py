"""The sentences of the commands that test markers one by one."""

from panelhouse.analysis.differential import DifferentialResult
from panelhouse.analysis.enrichment import Enriched
from panelhouse.analysis.errors import joined
from panelhouse.analysis.meta import MetaResult
from panelhouse.analysis.significance import FDR_LEVEL
from panelhouse.analysis.vocabulary import OutcomeKind
from panelhouse.notes import CountedOnce
from panelhouse.wording.sentences import word

FOLLOW: dict[str, str] = {
    OutcomeKind.TWO_CLASSES: "differ between cases and controls",
    OutcomeKind.TIME_TO_EVENT: "follow the hazard",
    OutcomeKind.NUMBER: "follow the number",
}
_NO_FINDINGS = "So even those with the least p values are no findings."


@word.register
def _meta(note: MetaResult) -> str:
    said = [
        f"{note.n_found:,} of {note.n_markers:,} markers {FOLLOW[note.outcome]} over "
        f"{joined(note.cohorts)} (FDR < {FDR_LEVEL})."
    ]
    if note.n_found:
        said.append(f"{note.n_robust:,} of them keep p < 0.05 without any one cohort.")
    if note.n_unshared:
        said.append(f"{note.n_unshared:,} more are measured in one cohort only.")
    if not note.n_found:
        said.append(_NO_FINDINGS)
    return " ".join([*said, "The tables meta_statistics and meta_effects have all."])


@word.register
def _counted_once(note: CountedOnce) -> str:
    said = f"{note.cohort} shares {note.n_samples} of its samples, or their donors, with {joined(note.others)}."
    return f"{said} They count there only." if note.is_kept else f"{said} Too few others remain, so it is left out."


@word.register
def _differential(note: DifferentialResult) -> str:
    found = note.n_higher + note.n_lower
    if note.outcome == OutcomeKind.TWO_CLASSES:
        claim = f"differ between the cases and controls of {note.cohort}"
        sides = f"{note.n_higher:,} higher in cases and {note.n_lower:,} lower"
    else:
        claim = f"{FOLLOW[note.outcome]} in {note.cohort}"
        sides = f"{note.n_higher:,} rise with it and {note.n_lower:,} fall"
    said = f"{found:,} of {note.n_tested:,} features {claim}"
    said += f" (FDR < {FDR_LEVEL}): {sides}." if found else f". {_NO_FINDINGS}"
    if note.adjusted_for:
        said += f" Adjusted for {joined(note.adjusted_for)}."
    if note.n_pairs:
        said += f" {note.n_pairs:,} subjects give both classes, and are paired."
    return f"{said} The table differential_statistics has all."


@word.register
def _enriched(note: Enriched) -> str:
    if not note.found:
        return f"No loaded gene list holds more of the {note.n_top:,} top genes than chance explains."
    best = joined(f"{name} ({n_top:,}, against {expected:.1f} by chance)" for name, n_top, expected in note.found[:3])
    return f"The {note.n_top:,} top genes gather in {best}. The table gene_list_enrichments has each list."
