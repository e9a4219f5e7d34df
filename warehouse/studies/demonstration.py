"""The demo: a shipped study on a real cohort, then queries to try and the report."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from panelhouse.display import Block, Picture, Shown
from panelhouse.options.outputs import ReportOptions
from panelhouse.options.studies import DemoOptions, RunOptions
from panelhouse.report.commands import report
from panelhouse.shell import command_line
from panelhouse.store import Store
from panelhouse.studies.result import StudyResult
from panelhouse.studies.running import DEMO, run

QUERIES = (
    "select panel, position, feature_id from panel_members order by all",
    "select panel, protocol, classifier, is_corrected, auc, auc_low, auc_high, is_optimistic from panel_protocols",
    "select sample_id, is_case, probability from predictions where protocol = 'transfer' order by score desc limit 10",
)

_INTRODUCTION = (
    "Cerebrospinal fluid proteins of 333 people with or without cognitive impairment (Craig-Schapiro et al. 2011).\n"
    "The panel was chosen on two thirds of them. The estimates to report are 'nested', which repeats the choice in\n"
    "each fold, and 'transfer', on the third that was held out."
)


@dataclass(frozen=True)
class Demo(Shown):
    """The demo's results, and the paths of its warehouse and its report."""

    study: StudyResult
    warehouse: Path
    report: Path

    def pictures(self) -> Iterable[Picture]:
        return self.study.pictures()

    def blocks(self) -> Iterable[Block]:
        yield _INTRODUCTION
        yield from self.study.blocks()
        sql = command_line("sql", warehouse=self.warehouse)
        yield "\n".join([f"It is all in {self.warehouse}. Try:", *(f'  {sql} "{query}"' for query in QUERIES)])
        yield f"The report is at {self.report}"


def demo(store: Store, options: DemoOptions) -> Demo:
    """Select and validate a panel on a real Alzheimer's cohort, without the network. Its names start with `demo`.

    Returns
    -------
    Demo
        The study's results, and the path of its report.

    Examples
    --------
    >>> warehouse.demo().report
    """
    study = run(store, RunOptions(DEMO, threads=options.threads))
    store.terminal.say("Writing the report.\n")
    page = report(store, ReportOptions(study.name, output=store.path.with_name("panelhouse-demo.html")))
    return Demo(study, store.path, page)
