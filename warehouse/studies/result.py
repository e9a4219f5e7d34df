"""What a study found, as it is shown."""

import os
import shlex
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from panelhouse.analysis.vocabulary import WITH_COVARIATES
from panelhouse.display import Block, Shown, Table
from panelhouse.results.objects import Panel, Result, StoredFinding
from panelhouse.results.rankings import Ranking
from panelhouse.store import Store
from panelhouse.studies.figures import Figure

_MAX_ESTIMATES = 10
_MAX_FIGURES = 14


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

    def blocks(self) -> Iterable[Block]:
        for ranking in self.rankings:
            yield from replace(ranking, findings=()).blocks()
        for panel in self.panels:
            yield from _briefly(panel).blocks()
        yield from Result(self.run_id, (), (), self.findings).blocks()
        groups = [list(group) for _, group in groupby(self.figures, lambda each: (each.source, each.query))]
        if shown := [figure for group in groups if len(group) <= _MAX_FIGURES for figure in group]:
            rows = [
                (f.source, f.figure, f.published, None if f.measured is None else round(f.measured, 3)) for f in shown
            ]
            yield Table(("source", "figure", "published", "measured"), rows)
        if self.figures:
            yield f"The table published_figures has all {len(self.figures):,} figures, with notes on the differences."
        counts = f"Study {self.name}: {len(self.done)} steps run, {len(self.unchanged)} unchanged."
        yield "\n".join([*self.skipped, counts])


def command_line(*arguments: str, warehouse: Path) -> str:
    """A command to paste into this system's shell. It names the warehouse unless that is the default one."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["panelhouse", *arguments, *(() if warehouse == Store().path else ("--db", str(warehouse)))])


def _briefly(panel: Panel) -> Panel:
    """Without the audit, which is shown once, and without a long list of strata or classifiers."""
    estimates = [estimate for estimate in panel.estimates if not estimate.is_stale]
    if len(estimates) > _MAX_ESTIMATES:
        classifiers = estimates[0].classifier, *WITH_COVARIATES
        estimates = [each for each in estimates if each.stratum is None and each.classifier in classifiers]
    left_out = sum(not estimate.is_stale for estimate in panel.estimates) - len(estimates)
    more = (f"The table metrics has {left_out} estimates that are not shown here.",) if left_out else ()
    return replace(
        panel,
        estimates=tuple(estimates),
        findings=(),
        messages=panel.messages + more,
        brief=replace(panel.brief, next_step=""),
    )
