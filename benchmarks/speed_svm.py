"""The SVM searches and random splits, beside LIBSVM's C code on the same cores.

The peer of a search is the same search through LIBSVM's own cross-validation, with its default tolerance.
That would take from minutes to days, so its time is scaled up from a random sample of each step's candidates.
"""

import gzip
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.svm import SVC, _libsvm

from benchmarks.harness import SHARED, Comparison, timed
from panelhouse.analysis import SVMForwardSelector, svm_loocv_accuracy
from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.svm.compiled import padded_rows
from panelhouse.analysis.svm.radial import fill_kernel
from panelhouse.analysis.svm.splits import split_scores
from panelhouse.analysis.tasks import worker_count

PEER = "LIBSVM cross-validation"
LARGE = 300  # samples, from which one cross-validation by the peer takes seconds
Data = tuple[Floats, Bools]


def measure() -> Iterator[Comparison]:
    _libsvm.set_verbosity_wrap(0)
    SVMForwardSelector().fit(*synthetic(20, 20, shift=0))  # compiles

    cohorts = {
        "synthetic noise": synthetic(90, 9_486, shift=0),
        "synthetic signal": synthetic(90, 9_486, shift=1),
    }
    if SHARED.is_dir():
        cohorts |= {"GSE29676 subset": gse29676(), "GSE55457": gse55457(), "van 't Veer": vantveer()}
    for name, data in cohorts.items():
        is_targeted = name.startswith("synthetic")
        yield search(name, data, SVMForwardSelector(), target=200 if is_targeted else None)
        yield every_feature(name, data, target=50 if is_targeted else None)
    yield search("synthetic noise", cohorts["synthetic noise"], SVMForwardSelector(score_features=False), target=200)
    yield search(
        "synthetic signal",
        synthetic(700, 20_000, shift=1),
        SVMForwardSelector(3, score_features=False),
        target=200,
    )
    yield from random_splits()


def search(name: str, data: Data, selector: SVMForwardSelector, *, target: float | None) -> Comparison:
    values, is_case = data
    n, count = values.shape
    seconds, _ = timed(lambda: selector.fit(values, is_case), repeats=1 if n >= LARGE else 2)
    stems = [selector.panel_[: step.step - 1] for step in selector.steps_]
    rng = np.random.default_rng(0)
    per_step = 1 if n >= LARGE else 24
    sample = [[*stem, c] for stem in stems for c in rng.choice(np.delete(range(count), stem), per_step)]
    per_panel, agrees = peer_sample(data, sample)
    candidates = sum(count - len(stem) for stem in stems)
    checked = "their counts agree to 1% of the samples"
    if n < LARGE:
        agrees &= equals_exhaustive(data, selector)
        checked = "their counts are compared, and each step with an unpruned search"
    return Comparison(
        f"SVMFS {'with every feature score' if selector.score_features else 'panel only'}, "
        f"{name}, {n} x {count:,}, to size {len(stems)}",
        seconds,
        PEER,
        per_panel * candidates,
        target=target,
        agrees=agrees,
        note=f"Peer scaled from {len(sample)} of {candidates:,} candidates; {checked}. "
        + against_kernel_fill(seconds / candidates, n),
    )


def every_feature(name: str, data: Data, *, target: float | None) -> Comparison:
    n, count = data[0].shape
    panels = [[column] for column in range(count)]
    seconds, _ = timed(lambda: svm_loocv_accuracy(*data, panels), repeats=2)
    sample = panels[:: count // 100]
    per_panel, agrees = peer_sample(data, sample)
    return Comparison(
        f"Exact LOOCV score of every feature, {name}, {n} x {count:,}",
        seconds,
        PEER,
        per_panel * count,
        target=target,
        agrees=agrees,
        note=f"Peer scaled from {len(sample)} features. " + against_kernel_fill(seconds / count, n),
    )


def random_splits() -> Iterator[Comparison]:
    values, is_case = synthetic(90, 5, shift=1)
    values = values[:, :3]
    rng = np.random.default_rng(0)
    is_train = np.zeros((5_000, 90), dtype=bool)
    for side in (is_case, ~is_case):
        is_train[:, side] = rng.random((5_000, side.sum())).argsort(axis=1) < 30

    def through_c(train: Bools) -> Floats:
        samples = standardised(values, train)
        model = _libsvm.fit(samples[train], is_case[train].astype(float), kernel="rbf", gamma=1 / 3)
        return -_libsvm.decision_function(samples, *model[:7], kernel="rbf", gamma=1 / 3).ravel()

    def through_svc(train: Bools) -> Floats:
        samples = standardised(values, train)
        return SVC(gamma=1 / 3).fit(samples[train], is_case[train]).decision_function(samples)

    stacked = np.broadcast_to(values, (5_000, 90, 3))
    seconds, scores = timed(lambda: split_scores(stacked, is_case, is_train), repeats=3)
    for name, peer in (("through SVC", through_svc), ("called directly", through_c)):
        peer_seconds, expected = timed(partial(list, map(peer, is_train)))
        yield Comparison(
            "Decision values of 5,000 random splits, synthetic, 30 + 30 of 90 x 3",
            seconds,
            f"a loop over LIBSVM fits, {name}",
            peer_seconds,
            target=20,
            agrees=bool(np.abs(scores - expected).max() < 0.01),
            note="Both on one core, without metrics. The peer stops at a tolerance of 1e-3, and we at 1e-6.",
        )


def peer_sample(data: Data, panels: Sequence[Sequence[int]]) -> tuple[float, bool]:
    """The peer's seconds per panel with every core busy, and whether our counts agree with its counts.

    At its default tolerance LIBSVM can misplace a sample that lies next to the boundary, so a panel that
    differs is settled by running LIBSVM again, untimed, at a tighter one. In a large cohort that takes
    many minutes, so there the counts must agree to one sample in a hundred.
    """
    values, is_case = data

    def correct(panel: Sequence[int], tolerance: float = 1e-3) -> int:
        samples = standardised(values[:, panel], np.ones_like(is_case))
        options = {"kernel": "rbf", "gamma": 1 / len(panel), "tol": tolerance}
        return (_libsvm.cross_validation(samples, is_case.astype(float), len(values), **options) == is_case).sum()

    cores = worker_count()
    padded = [panels[i % len(panels)] for i in range(len(panels) + -len(panels) % cores)]
    seconds, theirs = timed(lambda: on_threads(correct, padded, cores))
    ours = (svm_loocv_accuracy(values, is_case, padded) * len(values)).round()
    differing = [(panel, own) for panel, own, other in zip(padded, ours, theirs, strict=True) if own != other]
    if len(values) >= LARGE:
        return seconds / len(padded), bool(np.abs(ours - theirs).max() <= len(values) / 100)
    return seconds / len(padded), all(own == correct(panel, 1e-8) for panel, own in differing)


def on_threads(function: Callable[[Any], Any], items: Sequence[Any], threads: int) -> list[Any]:
    """LIBSVM releases the GIL."""
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))


def equals_exhaustive(data: Data, selector: SVMForwardSelector) -> bool:
    for step in selector.steps_:
        stem = selector.panel_[: step.step - 1]
        rest = np.setdiff1d(np.flatnonzero(np.ptp(data[0], axis=0)), stem)
        scores = svm_loocv_accuracy(*data, [[*stem, column] for column in rest])
        if (step.score, sorted(step.ties)) != (scores.max(), rest[scores == scores.max()].tolist()):
            return False
    return True


def against_kernel_fill(seconds_per_candidate: float, n: int) -> str:
    kernel, distances = padded_rows(n, n), padded_rows(n, n)
    feature = np.random.default_rng(0).normal(size=kernel.shape[1])
    fill, _ = timed(lambda: [fill_kernel(kernel, distances, feature, 1.0) for _ in range(100)], repeats=3)
    own = seconds_per_candidate * worker_count()
    return f"A candidate takes {own * 1e6:.1f} us of one core; filling its kernel takes {fill * 1e4:.1f} us."


def standardised(values: Floats, train: Bools) -> Floats:
    return np.ascontiguousarray((values - values[train].mean(axis=0)) / values[train].std(axis=0, ddof=1))


def synthetic(n: int, features: int, *, shift: float) -> Data:
    """Normal noise, with five features raised by `shift` in the cases, who are five in nine."""
    rng = np.random.default_rng(0)
    values, is_case = rng.normal(size=(n, features)), np.arange(n) < n * 5 // 9
    values[np.ix_(is_case, rng.choice(features, 5, replace=False))] += shift
    return values, is_case


def gse29676() -> Data:
    spots = pd.read_csv(SHARED / "data/gse29676_subset/foreground.csv", index_col=0)
    groups = pd.read_csv(SHARED / "data/gse29676_subset/samples.csv", index_col=0)["group"]
    return np.log2(spots.T.clip(lower=1).to_numpy()), (groups[spots.columns] == "AD").to_numpy()


def gse55457() -> Data:
    """Rheumatoid arthritis against normal controls."""
    path = SHARED / "data/geo/GSE55457_series_matrix.txt.gz"
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        status = np.array(next(line for line in lines if "clinical status" in line).split("\t")[1:])
    is_case, is_control = (np.strings.find(status, word) >= 0 for word in ("rheumatoid", "normal"))
    values = pd.read_csv(path, sep="\t", comment="!", index_col=0).T.to_numpy()
    return np.log2(values[is_case | is_control]), is_case[is_case | is_control]


def vantveer() -> Data:
    table = pd.read_csv(SHARED / "data/tasks/vantveer_breast.csv.gz")
    return table.iloc[:, 4:].to_numpy(), (table["class"] == table["class"][0]).to_numpy()
