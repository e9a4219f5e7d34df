"""The audit's findings as a list."""

from collections.abc import Sequence

from panelhouse.analysis.vocabulary import FindingKind
from panelhouse.results.stored import StoredFinding
from panelhouse.telling.openings import MORAL, parted
from panelhouse.telling.phrases import counted

_SHOWN = 3
_GRAVEST_FIRST = (
    FindingKind.SHARED_SAMPLES,
    FindingKind.CONFOUNDING,
    FindingKind.SIMILAR_SAMPLES,
    FindingKind.SCALE_SHIFT,
    FindingKind.OUTLIER_SAMPLE,
    FindingKind.BANDED_MARKER,
)


def gravest(findings: Sequence[StoredFinding]) -> str:
    """A few, in all."""
    return _listed(_in_order(findings)[:_SHOWN], len(findings))


def each_kind(findings: Sequence[StoredFinding]) -> str:
    """All confounding, and a few of every other kind."""
    shown: list[StoredFinding] = []
    for finding in _in_order(findings):
        if finding.kind == FindingKind.CONFOUNDING or sum(each.kind == finding.kind for each in shown) < _SHOWN:
            shown.append(finding)
    return _listed(shown, len(findings))


def _in_order(findings: Sequence[StoredFinding]) -> list[StoredFinding]:
    return sorted(findings, key=lambda finding: _GRAVEST_FIRST.index(FindingKind(finding.kind)))


def _listed(shown: Sequence[StoredFinding], n_findings: int) -> str:
    """What confounding means is said with its first finding only."""
    repeats = [each for each in shown if each.kind == FindingKind.CONFOUNDING][1:]
    lines = [parted(each.message, MORAL)[0] if each in repeats else each.message for each in shown]
    if n_findings > len(shown):
        lines.append(f"The table findings has {counted(n_findings - len(shown), 'other')}.")
    return "\n- ".join(["Audit:", *lines]) if lines else ""
