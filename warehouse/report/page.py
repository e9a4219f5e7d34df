"""The report's page: read while the warehouse is held, and written once its charts are drawn."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import jinja2

from panelhouse.display import Picture, printable
from panelhouse.report import wording
from panelhouse.report.checklist import ItemAnswer, answers
from panelhouse.report.exhibits import Chart, Exhibit, Listing, Passage, Row, Rows
from panelhouse.report.references import cited_in
from panelhouse.report.scope import Scope
from panelhouse.report.sections import SECTIONS, Section
from panelhouse.report.tables import lay_out
from panelhouse.rows import now


@dataclass
class PageExhibit:
    """An exhibit with its rows, once they are read. A chart has its picture too."""

    exhibit: Exhibit
    rows: Rows = ()
    picture: Future[Picture] | None = None

    def read(self, scope: Scope, drawing: Executor) -> None:
        exhibit = self.exhibit
        self.rows = exhibit.work_out() if exhibit.work_out else scope.rows(exhibit.sql)
        if self.rows and isinstance(exhibit, Chart):
            self.picture = drawing.submit(_picture, exhibit, self.rows)


@dataclass(frozen=True)
class PageSection:
    """A section with the exhibits that it shows, and those that it only names."""

    section: Section
    shown: Sequence[PageExhibit]
    extras: Sequence[Exhibit]


@dataclass(frozen=True)
class Page:
    file_name: str
    study: Row | None
    parts: Sequence[PageSection]
    title: str = "Biomarker panel report"

    def references(self, part: PageSection) -> list[str]:
        """The sources that a section of paragraphs cites."""
        if not part.section.has_references:
            return []
        passages = [(each.exhibit, each.rows) for each in part.shown if isinstance(each.exhibit, Passage)]
        return cited_in(text for each, rows in passages for text in each.arrange(rows))

    def checklists(self) -> dict[str, list[ItemAnswer]]:
        return answers([[part.section.title, *(each.exhibit.title for each in part.shown)] for part in self.parts])

    def html(self) -> str:
        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
            bytecode_cache=jinja2.FileSystemBytecodeCache(pattern="panelhouse_report_%s.cache"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: printable(value) if type(value) is str else value,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.globals.update(say=wording, table=lay_out)
        templates.tests.update(chart=lambda it: isinstance(it, Chart), listing=lambda it: isinstance(it, Listing))
        return templates.get_template("report.html.jinja").render(page=self, version=version("panelhouse"), now=now())


def read_page(scope: Scope, file_name: str, drawing: Executor, sections: Sequence[Section] = SECTIONS) -> Page:
    """Exhibits without rows are left out, and so are sections without exhibits."""
    planned = [(section, [PageExhibit(each) for each in section.exhibits(scope)]) for section in sections]
    wanted = [each for _, own in planned for each in own if not each.exhibit.is_extra]
    for each in sorted(wanted, key=_turn):
        each.read(scope, drawing)
    parts = []
    for section, own in planned:
        shown = [each for each in own if each.rows]
        if shown:
            parts.append(PageSection(section, shown, [each.exhibit for each in own if each.exhibit.is_extra]))
    return Page(file_name, scope.study, parts)


def _turn(planned: PageExhibit) -> int:
    """What is worked out in Python comes before any drawing. Then the charts, to be drawn during the other queries."""
    if planned.exhibit.work_out:
        return 0
    return 1 if isinstance(planned.exhibit, Chart) else 2


def _picture(chart: Chart, rows: Rows) -> Picture:
    from panelhouse.report.rendering import picture

    return picture(chart, rows)
