"""The report in headless Chromium, from a local file."""

import json
import os
import re
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup

pytestmark = pytest.mark.xdist_group("report")

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
# The report allows no script, so a page around it measures it. The frame has its parent's origin.
MEASURE = """
const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
document.body.textContent = JSON.stringify({
  drawn: all('img').filter(image => image.naturalWidth > 0).length,
  overflowing: all('html, .scroll').filter(box => box.scrollWidth > box.clientWidth + 1).length,
  scripts: page.scripts.length,
  requests: this.contentWindow.performance.getEntriesByType('resource').length,
});
"""


@pytest.fixture
def chromium(tmp_path):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []

    def run(file, *options):
        command = [program, *FLAGS.split(), *as_root, f"--user-data-dir={tmp_path / 'profile'}", *options]
        return subprocess.run([*command, file.as_uri()], capture_output=True, check=True, timeout=240).stdout

    return run


def test_every_figure_is_drawn_and_nothing_overflows_runs_or_is_fetched(chromium, report_file, page, tmp_path):
    outer = BeautifulSoup('<meta charset="utf-8"><body><iframe width="1000"></iframe>', "html.parser")
    outer.iframe.attrs |= {"srcdoc": report_file.read_text(encoding="utf-8"), "onload": MEASURE}
    (tmp_path / "outer.html").write_text(str(outer), encoding="utf-8")
    seen = json.loads(BeautifulSoup(chromium(tmp_path / "outer.html", "--dump-dom"), "html.parser").body.get_text())
    assert seen == {"drawn": len(page.select("img")), "overflowing": 0, "scripts": 0, "requests": 0}


def test_it_prints_on_a_moderate_number_of_pages(chromium, report_file, tmp_path):
    chromium(report_file, f"--print-to-pdf={tmp_path / 'report.pdf'}")
    assert 8 <= len(re.findall(rb"/Type /Page\b", (tmp_path / "report.pdf").read_bytes())) <= 36
