"""How time and memory grow with ten times the features or the samples, and the largest load and build."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import cohorts
from benchmarks.harness import Comparison, timed
from benchmarks.processes import panelhouse
from panelhouse import Warehouse
from tests.synthetic_geo import write_large_matrix


def measure() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        pipeline(Path(folder) / "warm.duckdb", 30, 100)
        for samples, features in ((60, 2_000), (60, 20_000), (600, 2_000)):
            seconds = pipeline(Path(folder) / f"{samples} by {features}.duckdb", samples, features)
            note = ", ".join(f"{step} {each:.1f} s" for step, each in seconds.items())
            yield Comparison(
                f"Whole path from Python, synthetic {samples} x {features:,}", sum(seconds.values()), note=note
            )
        yield from largest(Path(folder))


def pipeline(path: Path, samples: int, features: int) -> dict[str, float]:
    warehouse = Warehouse(path, quiet=True)
    steps = {
        "load and define": lambda: cohorts.add(warehouse, "c", samples, features),
        "build": warehouse.build,
        "select with nested estimate": lambda: warehouse.select("c", name="auto"),
        "svmfs search of 3": lambda: warehouse.select("c", name="svm", method="svmfs", max_size=3, nested=False),
        "validate": lambda: warehouse.validate("svm"),
    }
    return {step: timed(call)[0] for step, call in steps.items()}


def largest(folder: Path) -> Iterator[Comparison]:
    file, database = folder / "GSE1_series_matrix.txt.gz", folder / "largest.duckdb"
    write_large_matrix(file, samples=2_000, features=100_000)
    steps = {
        "load geo": ["load", "geo", file, "--name", "largest"],
        "define": ["define", "largest", "--label", "disease state", "--case", "case", "--control", "control"],
        "build": ["build"],
    }
    for step, arguments in steps.items():
        done = panelhouse(database, *arguments)
        yield Comparison(f"`{step}`, synthetic 2,000 x 100,000", done.seconds, peak_mb=done.peak_mb)
