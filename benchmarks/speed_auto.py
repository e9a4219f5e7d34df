"""One fit of `auto`, calibration included, beside the lasso's path to five markers."""

from collections.abc import Iterator

import numpy as np
from sklearn.preprocessing import scale

from benchmarks.auto_data import prepare, read_arthritis
from benchmarks.auto_peers import lasso
from benchmarks.harness import SHARED, Comparison, timed
from panelhouse.analysis import PanelClassifier
from panelhouse.analysis.arrays import Bools, Floats

PLANTED = {0, 1, 2}


def _compare(work: str, values: Floats, is_case: Bools, *, is_planted: bool) -> Comparison:
    seconds, model = timed(lambda: PanelClassifier().fit(values, is_case), repeats=3)
    peer_seconds, panel = timed(lambda: lasso(scale(values), is_case, 0), repeats=3)
    return Comparison(
        f"auto, {len(values):,} x {values.shape[1]:,} {work}",
        seconds,
        peer="scikit-learn lasso path",
        peer_seconds=peer_seconds,
        target=2,
        agrees=set(model.panel_) & set(panel) >= PLANTED if is_planted else None,
        note="auto searches six times, to calibrate; the lasso once",
    )


def measure() -> Iterator[Comparison]:
    """Synthetic tables with three planted markers, and a real expression matrix."""
    for shape in ((90, 2_000), (100, 20_000), (1_000, 5_000)):
        values, is_case = np.random.default_rng(0).standard_normal(shape), np.arange(shape[0]) % 2 == 0
        values[:, list(PLANTED)] += 1.5 * is_case[:, None]
        yield _compare("synthetic", values, is_case, is_planted=True)
    if SHARED.is_dir():
        task = read_arthritis()
        train, test = task.splits(0)[0]
        values = prepare(task.cohort, train, test)[0]
        yield _compare("GSE55457", values, task.cohort.is_case[train], is_planted=False)
