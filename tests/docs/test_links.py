import re

import pytest

from tests.docs.pages import DOCS

README = DOCS.parent / "README.md"
PAGES = [README, DOCS.parent / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """Each link within the project, as its file and its anchor."""
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    found = {file: anchors(file) if file.suffix == ".md" else set() for file, _ in set(links(page)) if file.exists()}
    broken = [
        f"{file.name}#{anchor}" for file, anchor in links(page) if file not in found or anchor not in {"", *found[file]}
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(DOCS.glob("*.md")) - {file for file, _ in links(README)} == set()
