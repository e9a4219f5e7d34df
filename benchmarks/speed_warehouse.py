"""Loading from GEO, quick commands, permutation tests, and adding to a full warehouse."""

import math
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import cohorts
from benchmarks.harness import SHARED, Comparison
from benchmarks.processes import panelhouse, run
from panelhouse import Warehouse
from tests.synthetic_geo import write_large_matrix

GEOQUERY = """
suppressMessages(library(GEOquery))
seconds <- system.time(series <- getGEO(filename = commandArgs(TRUE)[1], getGPL = FALSE))[["elapsed"]]
cat(seconds, format(sum(Biobase::exprs(series), na.rm = TRUE), digits = 15))
"""


def measure() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large = folder / "GSE1_series_matrix.txt.gz"
        write_large_matrix(large, samples=700, features=48_000)
        yield loading("synthetic series matrix, 700 x 48,000", large, folder / "large.duckdb", target=3)
        if SHARED.is_dir():
            yield loading(
                "GSE55457, 33 x 22,283", SHARED / "data/geo/GSE55457_series_matrix.txt.gz", folder / "a.duckdb"
            )
        warehouse = Warehouse(folder / "jobs.duckdb", quiet=True)
        cohorts.add(warehouse, "serum", 90, 9_486)
        cohorts.add(warehouse, "second", 90, 9_486, seed=1)
        warehouse.build()
        yield from quick_commands(warehouse.path)
        yield from permutation_tests(warehouse, folder)
        yield adding_to_twenty(folder)


def loading(what: str, file: Path, database: Path, *, target: float | None = None) -> Comparison:
    ours = panelhouse(database, "load", "geo", file)
    peer = run("Rscript", "-e", GEOQUERY, file)
    seconds, total = map(float, peer.output.split())
    stored = Warehouse(database).sql("select sum(value) from measurements").iat[0, 0]
    note = f"Ours is the whole process. GEOquery's whole process takes {peer.seconds:.1f} s."
    agrees = math.isclose(stored, total, rel_tol=1e-9)
    return Comparison(
        f"`load geo`, {what}", ours.seconds, "GEOquery, after start-up", seconds, target, agrees, ours.peak_mb, note
    )


def quick_commands(database: Path) -> Iterator[Comparison]:
    peer = run(sys.executable, "-c", "import duckdb", repeats=5).seconds
    one_gene = "select sample_id, corrected_value from gene_expression where gene_symbol = 'ABCA7'"
    commands = {"`--help`": ["--help"], "`describe`": ["describe", "serum"], "`sql` on one gene": ["sql", one_gene]}
    for work, arguments in commands.items():
        ours = panelhouse(database, *arguments, repeats=5)
        note = f"{ours.seconds - peer:.2f} s more."
        yield Comparison(work, ours.seconds, "importing duckdb", peer, peak_mb=ours.peak_mb, note=note)


def permutation_tests(warehouse: Warehouse, folder: Path) -> Iterator[Comparison]:
    """On a synthetic cohort of 90 x 9,486, corrected for age and sex."""
    (folder / "genes.txt").write_text("\n".join(cohorts.gene_symbols(2_000)), encoding="utf-8")
    warehouse.load_genes(folder / "genes.txt", name="genes")
    warehouse.pool("pool", "genes")
    for method in ("auto", "svmfs"):
        warehouse.select("serum", name=method, method=method, pool="pool", repeats=1)  # compiles, and stores the audit
        options = ["--name", "tested", "--pool", "pool", "--method", method, "--permutations", 200]
        ours = panelhouse(warehouse.path, "select", "serum", *options)
        shuffles = warehouse.sql("select n_draws from significance_tests order by run_id desc").iat[0, 0]
        work = f"`select --permutations 200` on a 2,000-gene pool, {method}"
        yield Comparison(work, ours.seconds, peak_mb=ours.peak_mb, note=f"{shuffles} shuffles were run.")


def adding_to_twenty(folder: Path) -> Comparison:
    full = Warehouse(folder / "twenty.duckdb", quiet=True)
    for number in range(20):
        cohorts.add(full, f"cohort {number}", 100, 20_000, seed=number)
    full.build()
    cohorts.frame(40, 200, seed=99).to_csv(folder / "small.csv", index=False)

    def add_small(database: Path) -> float:
        steps = (
            ["load", "table", folder / "small.csv", "--name", "small"],
            ["define", "small", *cohorts.DEFINE],
            ["sql", "from cohort_summaries"],
        )
        return sum(panelhouse(database, *step).seconds for step in steps)

    ours, peer = add_small(shutil.copy(full.path, folder / "more.duckdb")), add_small(folder / "empty.duckdb")
    work = "`load`, `define` and the marts of a small cohort beside twenty of 100 x 20,000"
    return Comparison(work, ours, "the same in an empty warehouse", peer, target=1 / 1.3)
