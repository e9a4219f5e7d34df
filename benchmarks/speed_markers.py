"""Markers tested one by one: the differential test beside limma, and the meta-analysis beside a loop over metafor."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Comparison, timed
from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.differential import differential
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
_LIMMA = """
suppressMessages(library(limma))
design <- cbind(1, table[, 1:3]); values <- t(table[, -(1:3)])
run <- function() topTable(eBayes(lmFit(values, design)), 4, Inf, sort.by = "none", confint = TRUE)$t
seconds <- min(replicate(3, system.time(found <<- run())[[3]]))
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


def _differential(cohort: Cohort, share_missing: float) -> Comparison:
    cohort.values[np.random.default_rng(0).random(cohort.values.shape) < share_missing] = np.nan
    seconds, ours = timed(lambda: differential(cohort), repeats=5)
    facts = cohort.covariates["age"], cohort.covariates["sex"] == "male", cohort.is_case
    peer_seconds, theirs = in_r(_LIMMA, np.column_stack([*facts, cohort.values]))
    work = f"Differential test with age and sex, {len(cohort)} x {len(theirs):,}, {share_missing:.0%} gaps"
    return Comparison(work, seconds, "limma (no AUC)", peer_seconds, 2, bool(np.allclose(ours.t, theirs, rtol=1e-5)))


def _by_feature(cohort: Cohort) -> Cohort:
    """With its values laid out as the warehouse's are."""
    return cohort.with_values(np.asfortranarray(cohort.values))


def measure() -> Iterator[Comparison]:
    for shape, gaps in (((90, 20_000), 0.0), ((90, 20_000), 0.1), ((500, 20_000), 0.0), ((5_000, 3_000), 0.02)):
        yield _differential(_by_feature(synthetic(*shape, markers=200, effect=0.8, covariates=True)), gaps)
    for shape in ((90, 20_000), (2_000, 3_000)):
        yield _meta([_by_feature(synthetic(*shape, markers=200, effect=0.3 * seed, seed=seed)) for seed in range(5)])
