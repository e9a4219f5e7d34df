"""What a study found, as it is shown."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from panelhouse.analysis.vocabulary import FindingKind, Protocol
from panelhouse.display import Block, Picture, Shown, Table
from panelhouse.results.objects import Panel
from panelhouse.results.rankings import Ranking
from panelhouse.results.stored import StoredEstimate, StoredFinding
from panelhouse.studies.figures import Figure
from panelhouse.telling.estimates import MARKS, marks_of, most_telling, of_the_panel, table_of
from panelhouse.telling.findings import gravest
from panelhouse.telling.phrases import counted

_MOST_ANSWERS = 2
_MOST_ROWS = 14
_TO_REPORT = (Protocol.NEXT_COHORT, Protocol.NESTED, Protocol.TRANSFER)


@dataclass(frozen=True)
class StudyResult(Shown):
    """`done` and `unchanged` are steps. `skipped` are optional steps, each with the reason.

    `rankings` are the results of its `differential` and `meta` steps.
    """

    name: str
    run_id: int
    done: tuple[str, ...]
    unchanged: tuple[str, ...]
    skipped: tuple[str, ...]
    panels: tuple[Panel, ...]
    findings: tuple[StoredFinding, ...]
    figures: tuple[Figure, ...]
    rankings: tuple[Ranking, ...] = ()
    _warehouse: Path | None = field(default=None, repr=False)

    def blocks(self) -> Iterable[Block]:
        """Each answer if there are few, and else the table alone."""
        for results in (self.panels, self.rankings):
            if len(results) <= _MOST_ANSWERS:
                yield from (next(iter(each.blocks())) for each in results)
        if len(self.panels) > _MOST_ANSWERS:
            yield f"The study has {len(self.panels)} panels. 'panelhouse describe PANEL' shows all of one."
        if len(self.rankings) > _MOST_ANSWERS:
            yield f"It has {len(self.rankings)} rankings of markers, which its report shows."
        yield from self._estimates()
        yield from self._published()
        yield gravest([each for each in self.findings if each.kind != FindingKind.SCALE_SHIFT])
        counts = f"Study {self.name}: {counted(len(self.done), 'step')} run, {len(self.unchanged)} unchanged."
        yield "\n".join([*self.skipped, counts])

    def pictures(self) -> Iterable[Picture]:
        from panelhouse.telling.pictures import of_runs  # only a notebook pays for matplotlib

        return of_runs(self._warehouse, self.run_id)

    def _estimates(self) -> Iterator[Block]:
        by_panel = [rows for rows in map(_to_report, self.panels) if rows]
        rows = [row for own in by_panel for row in own]
        if len(rows) > _MOST_ROWS:
            rows = list(map(most_telling, by_panel))
        if rows:
            shown = rows[:_MOST_ROWS]
            yield table_of(shown, [parts for panel in self.panels for parts in panel.brief.pooled])
            marks = {mark for row in shown for mark in marks_of(row)}
            key = [f"{mark}: {text}" for mark, text in MARKS.items() if mark in marks]
            if len(rows) > len(shown):
                key.append(f"The table panel_scores has the {len(rows) - len(shown)} other panels too.")
            yield "\n".join(key)

    def _published(self) -> Iterator[Block]:
        """Whole groups of figures, while they fit."""
        shown: list[Figure] = []
        for _, alike in groupby(self.figures, lambda each: (each.source, each.query)):
            group = list(alike)
            if len(shown) + len(group) <= _MOST_ROWS:
                shown += group
        if shown:
            rows = [
                (f.source, f.figure, f.published, None if f.measured is None else round(f.measured, 3)) for f in shown
            ]
            yield Table(("source", "figure", "published", "measured"), rows)
        if self.figures:
            yield f"The table published_figures has all {len(self.figures):,} figures, with notes on the differences."


def _to_report(panel: Panel) -> list[StoredEstimate]:
    """The first classifier's estimates on new samples, or else the most telling that there is."""
    current = [each for each in of_the_panel(panel.estimates) if not each.is_stale]
    if not current:
        return []
    lead = most_telling(current)
    rows = [each for each in current if each.classifier == lead.classifier and each.protocol in _TO_REPORT]
    return rows or [lead]
