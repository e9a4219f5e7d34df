"""Write docs/report.png: the summary and the held-out curves of the demo's report. It needs chromium on PATH.

From the project's root: python scripts/make_report_picture.py
"""

import os
import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

from panelhouse import Warehouse

# The page is shown as it is, without the parts between these two.
EXCERPT = """<style>
body { padding: 1rem 1.5rem; }
nav, footer, details, .name, .lead, h2, main > section > *, .panel ~ .panel { display: none; }
main > section:first-child > .passage:first-of-type,
figure.chart:has(img[alt^="ROC"][alt*="frozen"]) { display: block; }
figure { margin: .5rem 0; }
</style>"""

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    page, shot = Warehouse(folder / "demo.duckdb", quiet=True).demo().report, folder / "shot.png"
    page.write_text(page.read_text(encoding="utf-8") + EXCERPT, encoding="utf-8")
    flags = ["--headless", "--hide-scrollbars", "--window-size=900,1200", "--force-device-scale-factor=1.5"]
    flags += [f"--user-data-dir={folder / 'profile'}", f"--screenshot={shot}"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    subprocess.run(["chromium", *flags, page.as_uri()], check=True, capture_output=True)
    picture = Image.open(shot).convert("RGB")
    picture = ImageOps.expand(picture.crop(ImageOps.invert(picture).getbbox()), 24, "white")
    picture.quantize(128, Image.Quantize.FASTOCTREE).save("docs/report.png", optimize=True)
