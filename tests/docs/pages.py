"""Running the examples of the manual as they are written."""

import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from panelhouse.cli import app

DOCS = Path(__file__).resolve().parents[2] / "docs"


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def run(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def run_commands(page):
    """What the page's commands print."""
    printed = []
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "panelhouse"
        printed.append(run(*arguments))
    return "\n".join(printed)


def run_python(page):
    """The names that the page's Python defines."""
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    return names
