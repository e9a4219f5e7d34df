"""Synthetic problems. `python -m tests.analysis.classifiers.synthetic` freezes Weka's answers to them."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.weka import CLASSES, Problem, jobs_for, run_weka

FROZEN = Path(__file__).with_name("weka_synthetic.csv")


def synthetic_problem(*, n_train, n_test, n_features, seed=0, decimals=6):
    """Noisy labels from a line, an interaction and a band, on features of unlike scales."""
    rng = np.random.RandomState(seed)  # this generator's stream is the same in every NumPy release
    values = rng.normal(size=(n_train + n_test, n_features)).round(decimals)
    a, b, c, d = values.T[:4]
    is_case = 1.5 * a + b + 2 * b * c + 1.5 * (abs(d) - 0.8) + rng.normal(size=len(a)) > 0.3
    values = values * 2.0 ** (np.arange(n_features) % 5) + 8
    return Problem(values[:n_train], is_case[:n_train], values[n_train:], is_case[n_train:])


PROBLEMS = {
    "smooth": synthetic_problem(n_train=200, n_test=100, n_features=6),
    "tied": synthetic_problem(n_train=90, n_test=100, n_features=5, seed=1, decimals=1),
}


def freeze():
    """Weka 3.6.14's probability of being a case, averaged over ten seeds or row orders where they matter."""
    groups = {(key, name): jobs_for(problem, name) for key, problem in PROBLEMS.items() for name in CLASSES}
    answers = iter(run_weka([job for jobs in groups.values() for job in jobs])[1])
    means = pd.DataFrame({key: np.mean([next(answers) for _ in jobs], axis=0) for key, jobs in groups.items()})
    table = pd.concat({key: means[key] for key in PROBLEMS}, names=["problem", "sample"])
    table.round(4).to_csv(FROZEN)


if __name__ == "__main__":
    freeze()
