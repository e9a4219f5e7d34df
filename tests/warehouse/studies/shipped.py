"""The shipped studies made smaller, and the queries in their pages."""

import re
from pathlib import Path

from panelhouse.studies.file import SHIPPED

DOCS = Path(__file__).resolve().parents[3] / "docs"


def reduced(name, folder, **added):
    """A copy of a shipped study in `folder`, with more keys under some headers."""
    text = (SHIPPED / f"{name}.toml").read_text(encoding="utf-8")
    for header, keys in added.items():
        text = text.replace(f"[[{header}]]", f"[[{header}]]\n{keys}")
    (path := folder / f"{name}.toml").write_text(text, encoding="utf-8")
    return path


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"))
