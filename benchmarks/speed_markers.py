"""Markers tested one by one: the meta-analysis beside a loop over metafor."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Comparison, timed
from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.meta import Summary, contribution, meta_analysis
from panelhouse.analysis.steps.base import CORRECTED
from tests.analysis.cohorts import synthetic

_LOOPED = 300
_METAFOR = """
suppressMessages(library(metafor))
cohort <- table[, 1]; is_case <- table[, 2] == 1
one <- function(y) {
  by <- function(f, rows) tapply(y[rows], cohort[rows], f)
  g <- escalc("SMD", m1i = by(mean, is_case), m2i = by(mean, !is_case), sd1i = by(sd, is_case),
    sd2i = by(sd, !is_case), n1i = by(length, is_case), n2i = by(length, !is_case))
  fit <- rma(g$yi, g$vi, method = "DL")
  c(fit$b, fit$se, fit$tau2, min(leave1out(fit)$estimate))
}
seconds <- system.time(found <- apply(table[, -(1:2)], 2, one))[[3]]
"""


def in_r(script: str, table: Floats) -> tuple[float, Floats]:
    """The `seconds` and `found` of an R script that is given `table`."""
    with TemporaryDirectory() as folder:
        table.tofile(Path(folder, "table"))
        reading = f'table <- matrix(readBin("table", "double", {table.size}), {len(table)}, byrow = TRUE)'
        Path(folder, "run.R").write_text(f'{reading}\n{script}\nwriteBin(c(seconds, found), "found")')
        subprocess.run(["Rscript", "run.R"], cwd=folder, check=True)
        numbers = np.fromfile(Path(folder, "found"))
    return numbers[0], numbers[1:]


def _meta(cohorts: list[Cohort]) -> Comparison:
    markers = {name: [column] for column, name in enumerate(cohorts[0].feature_ids.tolist())}

    def summarise() -> Summary:
        return meta_analysis([contribution(cohort, CORRECTED, markers) for cohort in cohorts])[0]

    seconds, ours = timed(summarise, repeats=3)
    parts = [np.c_[np.full(len(each), n), each.is_case, each.values[:, :_LOOPED]] for n, each in enumerate(cohorts)]
    peer_seconds, theirs = in_r(_METAFOR, np.vstack(parts))
    agrees = np.allclose(np.c_[ours.effect_size, ours.se, ours.tau2, ours.loo_low][:_LOOPED].ravel(), theirs)
    work = f"Meta-analysis with leave-one-out, {len(cohorts)} cohorts of {len(cohorts[0])} x {len(markers):,}"
    scaled, note = peer_seconds * len(markers) / _LOOPED, f"scaled up from {_LOOPED} genes"
    return Comparison(work, seconds, "a loop over metafor", scaled, 50, bool(agrees), note=note)


def measure() -> Iterator[Comparison]:
    yield _meta([synthetic(90, 20_000, markers=200, effect=0.3 * seed, seed=seed) for seed in range(5)])
