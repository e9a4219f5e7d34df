"""How often the audit raises each finding on synthetic cohorts: `python -m benchmarks.audit_rates`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from panelhouse.analysis.audit import audit
from panelhouse.analysis.cohort import Cohort
from tests.analysis.cohorts import synthetic

SEEDS = 200
KINDS = ("confounding", "shared_samples", "similar_samples", "outlier_sample", "banded_marker")


def nothing(cohort: Cohort, rng: np.random.Generator) -> None:
    """Leave the noise as it is."""


def raised_in_half_the_cases(cohort: Cohort, rng: np.random.Generator) -> None:
    cohort.values[cohort.is_case, :200] += 4 * (rng.random((cohort.is_case.sum(), 200)) < 0.5)


def one_band(cohort: Cohort, rng: np.random.Generator) -> None:
    cohort.values[cohort.is_case, 0] += rng.choice([-3, 3], cohort.is_case.sum())


def one_noisy_copy(cohort: Cohort, rng: np.random.Generator) -> None:
    cohort.values[1] = 1.1 * (cohort.values[0] + rng.normal(0, 0.3, cohort.values.shape[1])) + 0.3


def one_noisy_sample(cohort: Cohort, rng: np.random.Generator) -> None:
    cohort.values[0] *= 2.5


def rates(plant: Callable[[Cohort, np.random.Generator], None]) -> list[float]:
    """The share of 60 x 2,000 cohorts, with an unrelated age and sex, that get each kind of finding."""
    counts = np.zeros(len(KINDS))
    for seed in range(SEEDS):
        rng = np.random.default_rng([seed, 1])
        covariates = {"age": rng.uniform(50, 90, 60), "sex": rng.choice(["female", "male"], 60)}
        cohort = replace(synthetic(60, 2000, markers=0, seed=seed), covariates=covariates)
        plant(cohort, rng)
        counts += np.isin(KINDS, [finding.kind for finding in audit(cohort).findings])
    return (counts / SEEDS).tolist()


if __name__ == "__main__":
    print("planted", *KINDS, sep="\t")
    for each in (nothing, raised_in_half_the_cases, one_band, one_noisy_copy, one_noisy_sample):
        print(each.__name__, *(f"{rate:.1%}" for rate in rates(each)), sep="\t")
