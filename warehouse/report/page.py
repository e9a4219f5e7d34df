"""The report's page: first read, while the warehouse is held, and then drawn and written."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import jinja2
from markupsafe import Markup

from panelhouse.display import printable
from panelhouse.report import canvas, wording
from panelhouse.report.checklist import ItemAnswer, answers
from panelhouse.report.exhibits import Chart, Exhibit, Listing, Passage, Row, Rows
from panelhouse.report.references import cited_in
from panelhouse.report.scope import Scope
from panelhouse.report.sections import SECTIONS, Section
from panelhouse.report.tables import lay_out
from panelhouse.rows import now


@dataclass(frozen=True)
class PageSection:
    """A section with the rows of the exhibits that it shows, and the exhibits that it only names."""

    section: Section
    shown: Sequence[tuple[Exhibit, Rows]]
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
        passages = [(each, rows) for each, rows in part.shown if isinstance(each, Passage)]
        return cited_in(text for each, rows in passages for text in each.arrange(rows))

    def checklists(self) -> dict[str, list[ItemAnswer]]:
        return answers([[part.section.title, *(each.title for each, _ in part.shown)] for part in self.parts])

    def html(self) -> str:
        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: printable(value) if type(value) is str else value,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.globals.update(say=wording, image=_image, table=lay_out)
        templates.tests.update(chart=lambda it: isinstance(it, Chart), listing=lambda it: isinstance(it, Listing))
        return templates.get_template("report.html.jinja").render(page=self, version=version("panelhouse"), now=now())


def read_page(scope: Scope, file_name: str, sections: Sequence[Section] = SECTIONS) -> Page:
    """Exhibits without rows are left out, and so are sections without exhibits."""
    parts = []
    for section in sections:
        exhibits = list(section.exhibits(scope))
        read = [(each, _rows(scope, each)) for each in exhibits if not each.is_extra]
        shown = [(each, rows) for each, rows in read if rows]
        if shown:
            parts.append(PageSection(section, shown, [each for each in exhibits if each.is_extra]))
    return Page(file_name, scope.study, parts)


def _rows(scope: Scope, exhibit: Exhibit) -> Rows:
    return exhibit.work_out() if exhibit.work_out else scope.rows(exhibit.sql)


def _image(chart: Chart, rows: Rows) -> Markup:
    """As an image, an SVG can neither run anything nor share its ids with the page."""
    with canvas.styled():
        svg = canvas.rendered(chart.draw(rows), "svg")
    return Markup("data:image/svg+xml;base64,") + b64encode(svg).decode()
