import pytest
import typer

from panelhouse.cli import app
from scripts.write_reference import SOURCES, commands, pages, sources
from tests.docs.pages import DOCS

pytestmark = pytest.mark.xdist_group("docs")


def test_the_references_are_up_to_date(example):
    outdated = [page for page, text in pages(example).items() if (DOCS / page).read_text(encoding="utf-8") != text]
    assert outdated == [], "Run: python scripts/write_reference.py"


def test_every_declared_table_is_a_dbt_source():
    assert SOURCES.read_text(encoding="utf-8") == sources(), "Run: python scripts/write_reference.py"


def test_every_command_and_option_is_documented():
    page = (DOCS / "cli.md").read_text(encoding="utf-8")
    for name, command in commands(typer.main.get_command(app)):
        assert f"## {name}\n" in page
        assert all(parameter.help for parameter in command.params), name
