"""The report's sections, in order. Each module's `exhibits` plans its figures and tables."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from panelhouse.report.exhibits import Exhibit
from panelhouse.report.scope import Scope
from panelhouse.report.sections import samples, scores, summary


@dataclass(frozen=True)
class Section:
    title: str
    exhibits: Callable[[Scope], Iterable[Exhibit]]
    lead: str = ""


SECTIONS = (
    Section("Summary", summary.exhibits),
    Section("Samples", samples.exhibits),
    Section(
        "Scores",
        scores.exhibits,
        "A search reports the best of many tries, so its own score is too high, and so is any refit on the samples "
        "that chose the panel. The nested and transferred scores say what to expect of new samples.",
    ),
)
