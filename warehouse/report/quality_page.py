"""The page that `qc` writes."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from panelhouse.report.easel import easel
from panelhouse.report.exhibits import Exhibit, Passage
from panelhouse.report.page import Page, read_page
from panelhouse.report.scope import Scope, literal
from panelhouse.report.sections import Section, quality
from panelhouse.shell import command_line
from panelhouse.store import Connection


def read_quality_page(connection: Connection, cohort: str, warehouse: Path) -> Page:
    scope = Scope(connection, None, [], [cohort])
    [check] = quality.checks(scope)

    def actions(_: Scope) -> Iterator[Exhibit]:
        yield Passage(
            "",
            "",
            f"select reason, arguments from quality_actions where cohort = {literal(cohort)} order by position",
            template="commands",
            arrange=lambda rows: [
                (row["reason"], command_line(*row["arguments"], warehouse=warehouse)) for row in rows
            ],
        )

    sections = [
        Section("What stands out", lambda _: quality.overview(check)),
        Section("Levels", lambda _: quality.levels(check)),
        Section("Missing values", lambda _: quality.gaps(check)),
        Section("Suspect samples and sex", lambda _: quality.suspects(check)),
        Section("What to do next", actions),
    ]
    with easel() as drawing:
        page = read_page(scope, warehouse.name, drawing, sections)
    return replace(page, title=f"Quality of {cohort}")
