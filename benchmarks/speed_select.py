"""A nested `select` from a running Python, reading and storing included, beside glmnet's 16 fits alone."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import cohorts
from benchmarks.glmnet import lasso_in_folds
from benchmarks.harness import Comparison, timed
from panelhouse import Warehouse
from panelhouse.analysis.arrays import Bools
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.splits import stratified_folds
from panelhouse.marts.arrays import read_cohort

SIZES = ((200, 20_000), (5_000, 3_000), (300, 100_000))
LASSO_SIZES = ((200, 20_000), (1_000, 5_000))


def measure() -> Iterator[Comparison]:
    for compare, sizes in ((_default, SIZES), (_lasso, LASSO_SIZES)):
        for samples, features in sizes:
            with tempfile.TemporaryDirectory() as folder:
                yield from compare(Warehouse(Path(folder) / "select.duckdb", quiet=True), samples, features)


def _load(warehouse: Warehouse, samples: int, features: int) -> tuple[Cohort, Bools]:
    """The cohort "plain", with the training samples of its 16 fits. The cohort "given" also has age and sex."""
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
    return cohort, np.vstack([np.ones(samples, dtype=bool), folds])


def _default(warehouse: Warehouse, samples: int, features: int) -> Iterator[Comparison]:
    peer_seconds, _ = lasso_in_folds(*_load(warehouse, samples, features))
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


def _lasso(warehouse: Warehouse, samples: int, features: int) -> Iterator[Comparison]:
    """Each side draws inner folds of its own, so their AUCs can only be near."""
    cohort, is_train = _load(warehouse, samples, features)
    peer_seconds, by_fold = lasso_in_folds(cohort, is_train, "cross-validated")
    tested = zip(~is_train[1:], by_fold[1:], strict=True)
    peer_auc = np.mean([roc_auc_score(cohort.is_case[rows], scores) for rows, scores in tested])
    warehouse.audit("plain")
    seconds, panel = timed(lambda: warehouse.select("plain", name="lasso", method="lasso"), repeats=2)
    auc = panel.estimates[0].metrics["auc"].value
    yield Comparison(
        f"`select --method lasso`, synthetic {samples:,} x {features:,}",
        seconds,
        peer="cv.glmnet, 16 times",
        peer_seconds=peer_seconds,
        target=2,
        agrees=abs(auc - peer_auc) < 0.02,
        note=f"AUC {auc:.3f}, and the peer's {peer_auc:.3f}",
    )
