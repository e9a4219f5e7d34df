"""The feature set of Gomez Ravetti and Moscato (2008)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from panelhouse.analysis.methods.base import Search
from panelhouse.analysis.methods.estimators import SelectorMethod
from panelhouse.analysis.notes import Note

if TYPE_CHECKING:
    from panelhouse.analysis.cohort import Cohort

_LARGE_PANEL = 20


@dataclass(frozen=True)
class FeatureSetSolved(Note):
    n_discretised: int
    n_conflicts: int
    summary: str


@dataclass(frozen=True)
class LargestAlphaTakesMany(Note):
    pass


@dataclass(frozen=True, kw_only=True)
class AlphaBetaK(SelectorMethod):
    name = "abk"
    description = (
        "as an (\N{GREEK SMALL LETTER ALPHA}, β)-k feature set of the entropy-discretised values "
        "(Gomez Ravetti and Moscato 2008)"
    )
    selector = "AlphaBetaKSelector"

    alpha: int | None = None
    beta: int | None = None
    effort: float = 1.0
    time_limit: float = 50.0
    max_optima: int = 10

    def search(self, candidates: Cohort, forced: Sequence[int], seed: int) -> Search:
        found = self.fitted(candidates, forced)
        solution = found.solution_
        notes: list[Note] = [FeatureSetSolved(len(solution.cut_points), len(solution.conflicts), solution.summary)]
        if self.alpha is None and self.max_size is None and len(found.panel_) > _LARGE_PANEL:
            notes.append(LargestAlphaTakesMany())
        return Search(found.panel_, solution=solution, notes=notes)
