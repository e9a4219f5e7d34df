"""Whole commands: a first analysis beside release 0.1.0, then each command and outcome at three sizes.

It takes that release from this checkout's git history. All data is synthetic, with age and sex.
"""

import io
import os
import shlex
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import cohorts
from benchmarks.harness import Comparison, timed
from benchmarks.processes import Finished, memory_note, panelhouse
from panelhouse.cli import app

FIRST_RELEASE = "77f5536"
ROUNDS = 3
LABELS = shlex.join(cohorts.DEFINE)
FIRST_ANALYSIS = [
    "load table first.csv --name a",
    f"define a {LABELS}",
    "select a --name p",
    "validate p",
    "report --output report.html",
]
SIZES = [(100, 5_000), (1_000, 5_000), (100, 50_000)]
FACTS = "--attributes months --attributes mmse --attributes stage"
OUTCOMES = {
    "time": f"--time months {LABELS}",
    "number": "--outcome mmse",
    "classes": "--label stage --class early=early --class middle=middle --class late=late",
}
# Each line's name, its arguments, and how many cohorts it reads. They run in this order.
EVERY_COMMAND = [
    ("`load table`", f"load table a.csv --name a {FACTS}", 1),
    ("`load table`, a second", f"load table b.csv --name b {FACTS}", 1),
    ("`define`", f"define a {LABELS}", 1),
    ("`sql`, which first builds the marts", "sql 'from cohort_summaries'", 1),
    ("`define`, a second", f"define b {LABELS}", 1),
    ("`build`, by dbt", "build", 1),
    ("`describe`", "describe a --kind cohort", 1),
    ("`load genes`", "load genes genes.txt --name genes", 1),
    ("`pool`", "pool pool genes", 1),
    ("`qc`", "qc a --output qc.html", 1),
    ("`audit`", "audit a", 1),
    ("`audit` of two", "audit a b", 2),
    ("`differential`", "differential a", 1),
    ("`meta`", "meta m a b", 2),
    ("`select`", "select a --name p", 1),
    ("`select --method lasso`", "select a --name lasso --method lasso", 1),
    ("`select --method svmfs`, three of 200", "select a --name svm --method svmfs --max-size 3 --pool pool", 1),
    ("`select`, two cohorts pooled", "select a --name pooled --with b", 2),
    ("`panel add`", "panel add entered A1BG A2M --cohort a", 1),
    ("`validate`", "validate p", 1),
    ("`validate --on`", "validate p --on b", 2),
    ("`baseline`", "baseline p --on b", 2),
    ("`compare`", "compare p lasso --on b", 2),
    ("`export`", "export p --output p.json", 2),
    ("`predict` with a model file", "predict p.json b.csv --output scores.csv", 1),
    ("`predict` with a panel", "predict p b.csv", 2),
    ("`calibrate`", "calibrate p.json b.csv --controls diagnosis=control --output local.json", 1),
    *(
        line
        for name, definition in OUTCOMES.items()
        for line in (
            (f"`define`, {name}", f"define {name} --from a {definition}", 1),
            (f"`select`, {name}", f"select {name} --name {name}", 1),
            (f"`validate`, {name}", f"validate {name}", 1),
            (f"`export`, {name}", f"export {name} --output {name}.json", 2),
        )
    ),
    ("`report` of all these", "report --output report.html", 1),
    ("`remove`", "remove b --kind cohort --yes", 1),
]


def measure() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["PANELHOUSE_CACHE"] = str(folder / "cache")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        yield from beside_first_release(folder, 200, 20_000)
        write_inputs(folder / "warm", 60, 300)
        for _, line, _ in EVERY_COMMAND:  # imports and compiles
            in_this_process(folder / "warm", line)
        for samples, features in SIZES:
            yield from every_command(folder / f"{samples} by {features}", samples, features)


def beside_first_release(folder: Path, samples: int, features: int) -> Iterator[Comparison]:
    """Each release first runs on a small file, which compiles its loops. Its quickest round counts."""
    earlier = os.environ | {"PYTHONPATH": str(check_out(FIRST_RELEASE, folder / "release"))}

    def analyse(database: str, **options: object) -> list[Finished]:
        return [panelhouse(database, *shlex.split(line), cwd=folder, **options) for line in FIRST_ANALYSIS]

    rounds = []
    for number, size in enumerate([(60, 300), *[(samples, features)] * ROUNDS]):
        cohorts.write_csv(cohorts.frame(*size), folder / "first.csv")
        rounds.append((analyse(f"ours{number}.duckdb"), analyse(f"theirs{number}.duckdb", env=earlier)))
    ours, theirs = (min(runs, key=_total_seconds) for runs in zip(*rounds[1:], strict=True))
    where = f"in a new warehouse, synthetic {samples} x {features:,}"
    for line, own, peer in zip(FIRST_ANALYSIS, ours, theirs, strict=True):
        work, note = f"`{line.split()[0]}` {where}", memory_note(own.peak_mb, samples * features)
        yield Comparison(work, own.seconds, "release 0.1.0", peer.seconds, peak_mb=own.peak_mb, note=note)
    seconds, peer_seconds = _total_seconds(ours), _total_seconds(theirs)
    peak_mb = max(done.peak_mb for done in ours)
    yield Comparison(f"All five {where}", seconds, "release 0.1.0", peer_seconds, target=3, peak_mb=peak_mb)


def _total_seconds(runs: list[Finished]) -> float:
    return sum(done.seconds for done in runs)


def check_out(commit: str, folder: Path) -> Path:
    """A folder for PYTHONPATH, with that commit laid out as it installs."""
    archive = subprocess.check_output(["git", "archive", commit], cwd=Path(__file__).parents[1])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / "source", filter="data")
    package = (folder / "source" / "warehouse").rename(folder / "panelhouse")
    for layer in ("analysis", "loaders", "dbt_project"):
        (folder / "source" / layer).rename(package / layer)
    return folder


def every_command(folder: Path, samples: int, features: int) -> Iterator[Comparison]:
    """Each runs on two warehouses that are alike: as a process of its own, and in this one."""
    write_inputs(folder, samples, features)
    for work, line, n_cohorts in EVERY_COMMAND:
        done = panelhouse("processes.duckdb", *shlex.split(line), cwd=folder)
        seconds, _ = timed(partial(in_this_process, folder, line))
        note = f"{seconds:.2f} s in a running Python. {memory_note(done.peak_mb, n_cohorts * samples * features)}"
        yield Comparison(f"{work}, {samples:,} x {features:,}", done.seconds, peak_mb=done.peak_mb, note=note)


def in_this_process(folder: Path, line: str) -> None:
    """A command is one call of the `Warehouse` method of its name."""
    with chdir(folder), redirect_stdout(io.StringIO()):
        app(["--db", "python.duckdb", *shlex.split(line)], standalone_mode=False)


def write_inputs(folder: Path, samples: int, features: int) -> None:
    """Two cohorts, with a time, a number and three classes that follow the first five features."""
    folder.mkdir()
    (folder / "genes.txt").write_text("\n".join(cohorts.gene_symbols(200)), encoding="utf-8")
    for seed, name in enumerate("ab"):
        frame, generator = cohorts.frame(samples, features, seed=seed), np.random.default_rng([seed, 1])
        signal = np.log2(frame[cohorts.gene_symbols(5)].to_numpy()).mean(axis=1)
        severity = signal - signal.mean() + generator.normal(0, 0.5, samples)
        frame = frame.assign(
            months=(36 * generator.exponential(np.exp(-severity))).round(1) + 0.1,
            mmse=(22 - 3 * severity).round(),
            stage=np.array(["early", "middle", "late"])[3 * severity.argsort().argsort() // samples],
        )
        cohorts.write_csv(frame, folder / f"{name}.csv")
