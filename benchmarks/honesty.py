"""Simulations, on synthetic data, of whether the estimates tell the truth.

python -m benchmarks.honesty [noise] [permutation] [confounding] [coverage] [width] [shift]
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.harness import SHARED
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError, NoPanelError
from panelhouse.analysis.estimates.nested import nested
from panelhouse.analysis.estimates.permutation import permutation_test
from panelhouse.analysis.estimates.selection import select
from panelhouse.analysis.methods import METHODS
from panelhouse.analysis.metrics.curves import predictive_values, sensitivity_at
from panelhouse.analysis.metrics.results import Estimate
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.steps.base import CORRECTED, UNCORRECTED
from tests.analysis.cohorts import by, holdout, kfold, loocv, synthetic, transferred


def noise() -> pd.DataFrame:
    """90 samples by 5,000 features of pure noise, 20 seeds."""
    rows = []
    for name in METHODS:
        for seed in range(20):
            cohort = synthetic(90, 5000, markers=0, seed=seed)
            try:
                search = select(cohort, by(name, seed=seed)).search
            except NoPanelError:
                search = None
            auc = nested(cohort, by(name, seed=seed)).estimate.metrics["auc"]
            rows.append((name, search.score if search and search.score else np.nan, auc))
    return pd.DataFrame(rows, columns=["method", "search", "nested AUC"]).groupby("method").agg(["mean", "sem"])


def permutation(runs: int = 200) -> pd.DataFrame:
    """How often p is at most 0.05 where no feature depends on the label: 60 by 30, 39 shuffles."""
    rows = []
    for scene in ("noise", "markers of age, not corrected for", "markers of age"):
        for seed in range(runs):
            cohort, rng = synthetic(60, 30, markers=0, seed=seed), np.random.default_rng([seed, 1])
            options = {"recipe": UNCORRECTED if "not" in scene else CORRECTED, "seed": seed}
            if scene != "noise":
                age = 62 + 12 * cohort.is_case + rng.normal(0, 8, 60)
                cohort.values[:, :5] += 0.15 * age[:, None]
                cohort = replace(cohort, covariates={"age": age})
            try:
                p_value = permutation_test(cohort, by("svmtfs", 2, **options), permutations=39).p_value
            except AnalysisError:
                continue
            rows.append((scene, p_value <= 0.05))
    return pd.DataFrame(rows, columns=["scene", "rejected"]).groupby("scene").agg(["mean", "sem", "count"])


def confounding() -> pd.DataFrame:
    """500 synthetic features on the real ages, sexes and labels of the GSE29676 subset, 20 seeds."""
    people = pd.read_csv(SHARED / "data" / "gse29676_subset" / "samples.csv").dropna()
    age, is_case = people["age"].to_numpy(), (people["group"] == "AD").to_numpy()
    covariates = {"age": age, "sex": people["sex"].to_numpy(str)}
    rows = []
    for scene, signal in (
        ("noise", 0 * age),
        ("five true markers", 2.0 * is_case),
        ("markers of age", age / 10),
    ):
        for seed in range(20):
            cohort = replace(
                synthetic(len(age), 500, markers=0, seed=seed), outcome=TwoClasses(is_case), covariates=covariates
            )
            cohort.values[:, :5] += signal[:, None]
            result = nested(cohort, by(seed=seed))
            estimates = (result.estimate, result.uncorrected, result.estimate.added_value.covariates_only)
            rows.append((scene, *(each.metrics["auc"] for each in estimates if each), bool(result.result.confounded)))
    columns = ["scene", "nested AUC", "uncorrected", "covariates alone", "cannot separate"]
    return pd.DataFrame(rows, columns=columns).groupby("scene").mean()


def coverage(runs: int = 100) -> pd.DataFrame:
    """The share of 95% intervals that hold the truth, over 100 cohorts in each of six settings.

    The truth is what the model trained on the whole cohort scores on 2,000 new samples; for `holdout`, what
    such models score on average at its training count.
    """
    hits = defaultdict(list)
    for n in (24, 90):
        for effect in (0.0, 0.8, 1.6):
            population = synthetic(2000, 40, effect=effect, seed=10**6)
            for seed in range(runs):
                for protocol, (found, truth) in _against_truth(n, effect, population, seed).items():
                    for name, (low, high) in _limits(found).items():
                        if not np.isnan(value := truth.get(name, np.nan)):
                            hits[protocol, n, effect, name].append(low <= value <= high)
    shares = pd.Series({key: np.mean(each) for key, each in hits.items()}).unstack()
    shares.index.names = ["protocol", "n", "effect"]
    summary = {"mean": shares.mean(axis=1), "lowest": shares.min(axis=1), "of": shares.idxmin(axis=1)}
    return shares[["accuracy", "auc"]].assign(**summary)


def _against_truth(n: int, effect: float, population: Cohort, seed: int) -> dict[str, tuple[Estimate, dict]]:
    def frozen(train: Cohort, panel: list[int], test: Cohort = population) -> Estimate:
        return transferred(train, test, panel, align="none").frozen

    def truth(train: Cohort, panel: list[int]) -> dict[str, float]:
        return {name: row[0] for name, row in _all_metrics(frozen(train, panel)).items()}

    cohort, other = (synthetic(n, 40, effect=effect, seed=2 * seed + turn) for turn in (0, 1))
    panel, method, fixed = [0, 1], by("svmfs", 3), truth(cohort, [0, 1])
    rng = np.random.default_rng(seed)
    classes = (np.flatnonzero(cohort.is_case), np.flatnonzero(~cohort.is_case))
    parts = (np.concatenate([rng.choice(rows, n // 3, replace=False) for rows in classes]) for _ in range(3))
    smaller = pd.DataFrame([truth(cohort.rows(rows), panel) for rows in parts]).mean().to_dict()
    return {
        "transfer": (frozen(cohort, panel, other), fixed),
        "loocv": (loocv(cohort, panel), fixed),
        "kfold": (kfold(cohort, panel, seed=seed), fixed),
        "holdout": (holdout(cohort, panel, splits=200, seed=seed), smaller),
        "nested": (
            nested(cohort, replace(method, seed=seed)).estimate,
            truth(cohort, select(cohort, method).panel.tolist()),
        ),
    }


def _all_metrics(estimate: Estimate) -> dict[str, tuple[float, float, float]]:
    tables = {
        "": estimate.metrics,
        " at 90%": sensitivity_at(estimate, 0.9),
        " at 10%": predictive_values(estimate, 0.1),
    }
    return {name + suffix: table.with_interval(name) for suffix, table in tables.items() for name in table.name}


def _limits(estimate: Estimate) -> dict[str, tuple[float, float]]:
    return {name: row[1:] for name, row in _all_metrics(estimate).items()}


def width(runs: int = 50) -> pd.DataFrame:
    """The nested AUC interval of `auto` as cohorts grow: five markers of 0.8 SD among 100 features.

    `needed` is the range of the middle 95% of its errors, from their standard deviation.
    """
    population, rows = synthetic(5000, 100, markers=5, effect=0.8, seed=10**6), []
    for n in (40, 100, 400):
        for seed in range(runs):
            cohort = synthetic(n, 100, markers=5, effect=0.8, seed=seed)
            auc, low, high = nested(cohort, by(seed=seed)).estimate.metrics.with_interval("auc")
            chosen = select(cohort, by(seed=seed))
            truth = transferred(cohort, population, chosen.panel, classifier=chosen.classifier, align="none")
            error = auc - truth.frozen.metrics["auc"]
            rows.append((n, low <= auc - error <= high, high - low, error))
    by_size = pd.DataFrame(rows, columns=["n", "coverage", "width", "error"]).groupby("n")
    return by_size[["coverage", "width"]].mean().assign(needed=2 * 1.96 * by_size["error"].std())


def shift(runs: int = 50) -> pd.DataFrame:
    """How often a shift is found for a selected panel: 60 samples in each cohort, 200 features."""
    rows = []
    for seed in range(runs):
        train = synthetic(60, 200, markers=5, effect=1.2, seed=2 * seed)
        panel = select(train, by("svmfs", 5)).panel
        for share in (0.2, 0.5, 0.8):
            test = synthetic(60, 200, markers=5, effect=1.2, share=share, seed=2 * seed + 1)
            for size in (0.0, 0.5, 1.0, 2.0):
                moved = replace(test, values=test.values + size)
                rows.append((size, share, transferred(train, moved, panel, align="none").shift.is_detected))
    return pd.DataFrame(rows, columns=["shift", "cases", "found"]).pivot_table("found", "shift", "cases")


if __name__ == "__main__":
    for simulation in (noise, permutation, confounding, coverage, width, shift):
        if simulation.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print(f"\n{simulation.__doc__}\n{simulation().round(3).to_string()}", flush=True)
