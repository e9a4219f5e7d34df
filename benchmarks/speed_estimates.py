"""The robust correction beside MASS::rlm, random splits beside a loop over LIBSVM, the whole jobs, and their memory."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from joblib import Parallel, cpu_count, delayed

from benchmarks import cohorts
from benchmarks.auto_data import read_tasks
from benchmarks.harness import Comparison, timed
from benchmarks.processes import Finished, panelhouse
from panelhouse import Warehouse
from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.correction import learn_design, rlm
from panelhouse.analysis.estimates.nested import nested
from panelhouse.analysis.estimates.permutation import permutation_test
from panelhouse.analysis.estimates.selection import select
from panelhouse.analysis.splits import random_splits
from tests.analysis.cohorts import by, holdout, synthetic

PEER_FEATURES = 4000
MOST_GROWTH = 1.2

# The matrix interface, which skips the cost of formulas, on every core.
R_CORRECTION = """
arguments <- commandArgs(TRUE)
table <- matrix(readBin(arguments[1], "double", 1e8), nrow = as.integer(arguments[2]))
x <- table[, 1:3]
fit <- function(column) suppressWarnings(coef(MASS::rlm(x, table[, column])))
invisible(fit(4))
cores <- if (.Platform$OS.type == "unix") as.integer(arguments[3]) else 1
seconds <- system.time(fits <- parallel::mclapply(4:ncol(table), fit, mc.cores = cores))[["elapsed"]]
writeBin(c(seconds, unname(unlist(fits))), arguments[1])
"""


def correction(cohort: Cohort, kind: str) -> Comparison:
    n, features = cohort.values.shape
    rows = learn_design(cohort.covariates).rows(cohort.covariates, n)
    seconds, ours = timed(lambda: rlm(cohort.values, rows), repeats=3)
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "fit.R"), Path(folder, "table")
        script.write_text(R_CORRECTION)
        np.column_stack([np.ones(n), rows, cohort.values[:, :PEER_FEATURES]]).T.tofile(data)
        subprocess.run(["Rscript", script, data, str(n), str(cpu_count())], check=True)
        answer = np.fromfile(data)
    return Comparison(
        f"Robust correction, {n} x {features:,} ({kind})",
        seconds,
        "MASS::rlm",
        answer[0] * features / PEER_FEATURES,
        target=20,
        agrees=np.allclose(ours[:PEER_FEATURES], answer[1:].reshape(-1, 3), atol=1e-6),
        note=f"peer scaled up from {PEER_FEATURES:,} features",
    )


def libsvm_loop(values: Floats, is_case: Bools, masks: Bools) -> list[list[float]]:
    """`SVC` for each split, with the metrics in plain numpy."""
    from sklearn.svm import SVC

    rows = []
    for is_train in masks:
        scaled = (values - values[is_train].mean(axis=0)) / values[is_train].std(axis=0, ddof=1)
        model = SVC(gamma=1 / values.shape[1]).fit(scaled[is_train], is_case[is_train])
        score, truth = model.decision_function(scaled[~is_train]), is_case[~is_train]
        tn, fp, fn, tp = np.bincount(2 * truth + (score > 0), minlength=4)
        auc = np.mean(score[truth, None] > score[~truth])
        ppv, npv = tp / max(tp + fp, 1), tn / max(tn + fn, 1)
        rows.append([(tp + tn) / len(truth), tp / (tp + fn), tn / (tn + fp), ppv, npv, 1 - ppv, 1 - npv, auc])
    return rows


def splits(cohort: Cohort, panel: list[int], per_class: int, kind: str) -> Comparison:
    seconds, ours = timed(lambda: holdout(cohort, panel, train_per_class=per_class), repeats=3)
    masks = random_splits(cohort, splits=5000, train_per_class=per_class, seed=0).is_train
    with Parallel(cpu_count()) as pool:

        def loop(masks: Bools) -> Floats:
            parts = np.array_split(masks, cpu_count())
            return np.vstack(
                pool(delayed(libsvm_loop)(cohort.values[:, panel], cohort.is_case, part) for part in parts)
            )

        loop(masks[:500])
        peer_seconds, theirs = timed(lambda: loop(masks))
    return Comparison(
        f"5,000 random splits with all metrics, {len(cohort.is_case)} samples ({kind})",
        seconds,
        "a loop over LIBSVM fits (SVC)",
        peer_seconds,
        target=20,
        agrees=np.allclose(ours.metrics.value[:8], theirs.mean(axis=0), atol=1e-3),
        note="ours includes intervals, predictions and the ROC curve",
    )


def whole_jobs() -> Iterator[Comparison]:
    cohort = synthetic(90, 9486, markers=5, effect=1.2, covariates=True)
    for name in ("auto", "svmfs"):
        select(cohort.columns(range(20)), by(name))
        seconds, _ = timed(lambda name=name: (select(cohort, by(name)), nested(cohort, by(name))))
        yield Comparison(f"select ({name}) with its nested estimates, 90 x 9,486 (synthetic)", seconds)
    seconds, result = timed(lambda: permutation_test(cohort.columns(range(2000)), by(), permutations=40))
    yield Comparison(
        "200 permutations of auto, 90 x 2,000 (synthetic)",
        seconds * 201 / (len(result.null) + 1),
        note=f"scaled up from {len(result.null)}",
    )


def memory_of_splits(samples: int, few: int, many: int) -> Comparison:
    """Each `validate` is a process of its own, on a warehouse without earlier estimates."""
    with tempfile.TemporaryDirectory() as folder:
        warehouse = Warehouse(Path(folder, "panel.duckdb"), quiet=True)
        cohorts.add(warehouse, "a", samples, 10)
        warehouse.panel_add("p", cohorts.gene_symbols(5), cohort="a")

        def validate(splits: int) -> Finished:
            copy = shutil.copy(warehouse.path, Path(folder, f"{splits}.duckdb"))
            return panelhouse(copy, "validate", "p", "--protocol", "holdout", "--splits", splits)

        validate(1)  # compiles
        with_few, with_many = validate(few), validate(many)
    has_grown = with_many.peak_mb > MOST_GROWTH * with_few.peak_mb
    return Comparison(
        f"`validate` with {many:,} random splits, whole process, {samples:,} samples (synthetic)",
        with_many.seconds,
        peak_mb=with_many.peak_mb,
        note=f"{with_few.peak_mb:,.0f} MB with {few:,} splits" + (": **it grows**" if has_grown else ""),
    )


def measure() -> Iterator[Comparison]:
    tasks = {task.cohort.name: task.cohort.rows(~task.is_test) for task in read_tasks()}
    yield correction(synthetic(161, 54_675, covariates=True), "synthetic")
    yield correction(tasks["GSE55457 to GSE55235"], "GSE55457")
    yield splits(synthetic(90, 3, effect=1.2), [0, 1, 2], 30, "synthetic")
    ray = tasks["Ray, training to AD test"]
    yield splits(ray, select(ray, by("svmfs")).panel.tolist(), 30, "Ray et al.")
    yield from whole_jobs()
    yield memory_of_splits(5000, 600, 6000)
