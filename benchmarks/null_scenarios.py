"""Synthetic cohorts in which no candidate marker depends on the disease, as the tables that a user would load."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

N, FEATURES = 60, 240
IS_CASE = np.arange(N) < N // 2
_ASSAY = np.random.default_rng(0)
LEVELS = _ASSAY.normal(9, 1.5, FEATURES)
READS = _ASSAY.lognormal(3.5, 2, FEATURES)


@dataclass(frozen=True)
class Scenario:
    """`define` has options beyond the label. The first `withheld` features are no candidates.

    With several `panels`, each is selected from its own share of the features, and the best is reported.
    """

    make: Callable[[Generator], pd.DataFrame]
    define: dict[str, Any] = field(default_factory=dict)
    withheld: int = 0
    panels: int = 1


def table(values: np.ndarray, is_case: np.ndarray = IS_CASE, **attributes: Any) -> pd.DataFrame:
    facts = {"group": np.where(is_case, "AD", "HC"), **attributes}
    return pd.DataFrame(facts | {f"m{column:03}": each for column, each in enumerate(values.T)})


def logs(rng: Generator, n: int = N, features: int = FEATURES) -> np.ndarray:
    return LEVELS[:features] + rng.normal(0, 0.5, (n, features))


def intensities(values: np.ndarray, is_case: np.ndarray = IS_CASE, **attributes: Any) -> pd.DataFrame:
    return table((2**values).round(2), is_case, **attributes)


def counts(rng: Generator, expected: np.ndarray) -> np.ndarray:
    depth = rng.lognormal(0, 0.15, (N, 1))
    return rng.poisson(depth * expected * rng.gamma(10, 0.1, (N, FEATURES))).astype(float)


def following(share: float, is_case: np.ndarray = IS_CASE) -> np.ndarray:
    """True for this share of the cases, and false for this share of the controls."""
    half = len(is_case) // 2
    return is_case == (np.arange(len(is_case)) % half < share * half)


def repeated_people(rng: Generator) -> pd.DataFrame:
    person = np.arange(80) // 4
    values = logs(rng, 20)[person] + rng.normal(0, 0.5, (80, FEATURES))
    return intensities(values, person < 10, subject_id=[f"P{each}" for each in person])


def loaded_higher(rng: Generator, features: int = FEATURES) -> pd.DataFrame:
    loading = rng.normal(0.5 * IS_CASE, 0.3)[:, None]
    return intensities(logs(rng, features=features) + loading)


def deeper_with_fractions(rng: Generator) -> pd.DataFrame:
    reads = counts(rng, READS * (1 + IS_CASE)[:, None])
    return table((reads * rng.choice([1, 0.97], reads.shape)).round(2))


def deeper_without_zeros(rng: Generator) -> pd.DataFrame:
    return table(np.maximum(counts(rng, (READS + 30) * (1 + IS_CASE)[:, None]), 1))


def counter_rows(rng: Generator) -> pd.DataFrame:
    frame = table(counts(rng, READS))
    frame["__no_feature"] = rng.poisson(READS.sum() * (0.1 + 0.9 * IS_CASE))
    return frame


def globins(rng: Generator) -> pd.DataFrame:
    share = np.where(IS_CASE, 0.55, 0.3)[:, None]
    others = (1 - share) * READS[3:]
    return table(counts(rng, np.hstack([share * READS[3:].sum() / 3] * 3 + [others])))


def markers_of_age(rng: Generator) -> pd.DataFrame:
    age, values = rng.normal(65 + 9.5 * IS_CASE, 8).round(), logs(rng)
    values[:, :10] += 0.08 * (age[:, None] - 70)
    return intensities(values, age=age)


def markers_of_sex(rng: Generator) -> pd.DataFrame:
    is_female, values = following(0.75), logs(rng)
    values[:, :5] += 3 * is_female[:, None]
    return intensities(values, sex=np.where(is_female, "F", "M"))


def on_plates(rng: Generator, share: float, n: int = N) -> pd.DataFrame:
    is_case = np.arange(n) < n // 2
    is_first = following(share, is_case)
    values = logs(rng, n) + np.outer(is_first, rng.normal(0, 0.5, FEATURES))
    return intensities(values, is_case, plate=np.where(is_first, "A", "B"))


def drift(rng: Generator) -> pd.DataFrame:
    day = rng.normal(100 + 30 * IS_CASE, 25).round()
    values = logs(rng) + np.outer(day - 115, rng.normal(0, 0.015, FEATURES))
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")
    return intensities(values, run_date=dates.strftime("%Y-%m-%d"))


def detection_limit(rng: Generator) -> pd.DataFrame:
    values = logs(rng)
    limit = rng.normal(7 + 0.8 * IS_CASE, 0.3)[:, None]
    return intensities(np.where(values < limit, np.nan, values))


def unnamed_duplicates(rng: Generator) -> pd.DataFrame:
    return intensities(logs(rng, N // 2).repeat(2, axis=0) + rng.normal(0, 0.12, (N, FEATURES)))


def planted(rng: Generator, effect: float) -> pd.DataFrame:
    """The first three features are this many standard deviations higher in cases."""
    values = logs(rng)
    values[IS_CASE, :3] += 0.5 * effect
    return intensities(values)


NULLS = {
    "Noise": Scenario(lambda rng: intensities(logs(rng))),
    "Noise, 10 cases in 80": Scenario(lambda rng: intensities(logs(rng, 80), np.arange(80) < 10)),
    "The best of ten panels on noise, n = 40": Scenario(
        lambda rng: intensities(logs(rng, 40), np.arange(40) < 20), panels=10
    ),
    "20 people x 4 samples, with `subject_id`": Scenario(repeated_people),
    "30 people in duplicate, without ids": Scenario(unnamed_duplicates),
    "Cases loaded 0.5 log2 higher": Scenario(loaded_higher),
    "The same in a panel of 30 assays": Scenario(lambda rng: loaded_higher(rng, 30)),
    "Cases sequenced twice as deep, counts with fractions": Scenario(deeper_with_fractions),
    "The same, counts without zeros": Scenario(deeper_without_zeros),
    "`__no_feature` differs by class": Scenario(counter_rows),
    "Three globins, no candidates, rise from 30 to 55% of reads": Scenario(globins, withheld=3),
    "A higher detection limit in cases": Scenario(detection_limit),
    "Markers of age, which has AUC 0.8": Scenario(markers_of_age),
    "Markers of sex, 75% against 25% women": Scenario(markers_of_sex),
    "An undeclared plate, 90% against 10%": Scenario(lambda rng: on_plates(rng, 0.9)),
    "An undeclared plate, 70% against 30%, n = 120": Scenario(lambda rng: on_plates(rng, 0.7, 120)),
    "The same, declared with `--batch`": Scenario(lambda rng: on_plates(rng, 0.7, 120), {"batch": "plate"}),
    "Drift, and cases run a month later": Scenario(drift),
}
PLANTED = {
    "Three markers of 0.8 SD": Scenario(lambda rng: planted(rng, 0.8)),
    "Three markers of 1.2 SD": Scenario(lambda rng: planted(rng, 1.2)),
}
