"""The default nested `select` from a running Python, reading and storing included, beside glmnet's 16 paths alone."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import cohorts
from benchmarks.glmnet import lasso_in_folds
from benchmarks.harness import Comparison, timed
from panelhouse import Warehouse
from panelhouse.analysis.splits import stratified_folds
from panelhouse.marts.arrays import read_cohort

SIZES = ((200, 20_000), (5_000, 3_000), (300, 100_000))


def measure() -> Iterator[Comparison]:
    for samples, features in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            yield from _compare(Warehouse(Path(folder) / "select.duckdb", quiet=True), samples, features)


def _compare(warehouse: Warehouse, samples: int, features: int) -> Iterator[Comparison]:
    table = cohorts.frame(samples, features)
    warehouse.load_table(table.drop(columns=["age", "sex"]), name="plain")
    warehouse.load_table(table, name="given", attributes="age")
    del table
    for name in ("plain", "given"):
        warehouse.define(name, **cohorts.LABELS)
    warehouse.build()
    with warehouse.reading() as connection:
        cohort = read_cohort(connection, "plain").included
    folds = stratified_folds(cohort, folds=5, repeats=3).is_train
    peer_seconds, _ = lasso_in_folds(cohort, np.vstack([np.ones(samples, dtype=bool), folds]))
    del cohort
    for name, work, target in (("plain", "no covariates", 2), ("given", "age and sex", 1)):
        first, _ = timed(lambda name=name: warehouse.select(name, name="first"))
        seconds, panel = timed(lambda name=name: warehouse.select(name, name="again"), repeats=2)
        yield Comparison(
            f"`select`, synthetic {samples:,} x {features:,}, {work}",
            seconds,
            peer="glmnet, 16 paths",
            peer_seconds=peer_seconds,
            target=target,
            agrees=set(panel.features) <= set(cohorts.gene_symbols(5)),
            note=f"{first:.2f} s for the first, which also audits the cohort",
        )
