"""From a synthetic file to a report at the sizes of biobank proteomics and of methylation arrays.

It needs 5 GB of memory and 5 GB in the temporary folder.
"""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from scipy.special import expit

from benchmarks import cohorts
from benchmarks.harness import Comparison
from benchmarks.processes import memory_note, panelhouse

LIMIT_SECONDS = 600
VALUES_PER_BLOCK = 6_000_000

Writer = Callable[[Path, int, int], list[object]]


def measure() -> Iterator[Comparison]:
    for write in (write_proteins, write_methylation):
        list(from_file_to_report(write, 60, 300))  # compiles
    yield from from_file_to_report(write_proteins, 50_000, 3_000)
    yield from from_file_to_report(write_methylation, 300, 450_000)


def from_file_to_report(write: Writer, samples: int, features: int) -> Iterator[Comparison]:
    size, finished = f"synthetic {samples:,} x {features:,}", []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        database = folder / "panelhouse.duckdb"
        table, *sheet = write(folder, samples, features)
        to_report = [
            ["load", "table", table, *sheet, "--name", "c"],
            ["define", "c", *cohorts.DEFINE],
            ["select", "c", "--name", "p"],
            ["validate", "p"],
            ["report", "--output", folder / "report.html"],
        ]
        others = [
            ["qc", "c", "--output", folder / "qc.html"],
            ["differential", "c"],
            ["export", "p", "--output", folder / "p.json"],
            ["predict", folder / "p.json", table, "--output", folder / "scores.csv"],
            ["build", "--full-refresh"],
        ]

        def run(step: list[object]) -> Comparison:
            done = panelhouse(database, *step)
            note = memory_note(done.peak_mb, samples * features)
            return Comparison(f"`{step[0]}`, {size}", done.seconds, peak_mb=done.peak_mb, note=note)

        for step in to_report:
            finished.append(run(step))
            yield finished[-1]
        seconds, peak_mb = sum(done.seconds for done in finished), max(done.peak_mb for done in finished)
        note = f"The warehouse takes {database.stat().st_size / 1e6:,.0f} MB."
        yield Comparison(f"From file to report, {size}", seconds, "ten minutes", LIMIT_SECONDS, 1, None, peak_mb, note)
        yield from map(run, others)


def write_proteins(folder: Path, samples: int, features: int) -> list[object]:
    """A row for each sample, with its facts. One sample in a hundred has no age, and as many values are missing."""

    def blocks() -> Iterator[pa.Table]:
        height = VALUES_PER_BLOCK // features
        for seed, start in enumerate(range(0, samples, height)):
            frame = cohorts.frame(min(height, samples - start), features, seed=seed).set_index("sample_id")
            is_gap = np.random.default_rng([seed, 1]).random(frame.shape) < 0.01
            is_gap[:, [frame.columns.get_loc(fact) for fact in ("diagnosis", "sex")]] = False
            with_gaps = frame.astype({"age": float}).mask(is_gap).copy()  # joins the columns, or pandas warns
            yield pa.Table.from_pandas(with_gaps.reset_index())

    return [_write(blocks(), folder / "proteins.csv")]


def write_methylation(folder: Path, samples: int, features: int) -> list[object]:
    """A row of shares for each site, and a sample sheet. The first five sites differ between the classes."""
    sheet, generator = cohorts.frame(samples, 0), np.random.default_rng(0)

    def blocks() -> Iterator[pa.Table]:
        height = VALUES_PER_BLOCK // samples
        for start in range(0, features, height):
            sites = np.arange(start, min(start + height, features))
            logits = generator.normal(generator.normal(0, 2, len(sites)), 0.4, (samples, len(sites)))
            logits += 0.4 * np.outer(sheet.diagnosis == "AD", sites < 5)
            shares = dict(zip(sheet.sample_id, expit(logits).round(4), strict=True))
            yield pa.table({"ID_REF": [f"cg{site:08}" for site in sites], **shares})

    return [_write(blocks(), folder / "betas.csv"), "--samples", cohorts.write_csv(sheet, folder / "sheet.csv")]


def _write(blocks: Iterator[pa.Table], path: Path) -> Path:
    with path.open("wb") as file:
        for number, block in enumerate(blocks):
            pyarrow.csv.write_csv(block, file, pyarrow.csv.WriteOptions(include_header=number == 0))
    return path
