"""Synthetic files for the tests of locked models."""

import numpy as np
import pandas as pd

from tests.warehouse.synthetic import GENES, cohort_frame

MARKERS = ["APOE", "CLU", "TNF"]


def untidy_frame(seed):
    """With gaps, zeros, ages in words, two more covariates and, after seed 1, a site of its own."""
    frame = cohort_frame(seed, prefix=f"s{seed}_")
    frame.insert(5, "bmi", np.random.default_rng(seed).normal(26, 3, len(frame)).round(1))
    frame["age"] = [f"{age} years" if age < 88 else ">88" for age in frame.age]
    frame.loc[[3, 30], "CLU"] = np.nan
    frame.loc[[5, 31], "APOE"] = 0.0
    if seed > 1:
        frame.loc[7, "site"] = "east"
    return frame


def log_frame(seed):
    frame = cohort_frame(seed, prefix=f"l{seed}_")
    frame[GENES] = np.log2(frame[GENES])
    return frame


def count_frame(seed):
    frame, generator = cohort_frame(seed, prefix=f"c{seed}_"), np.random.default_rng(seed)
    rest = pd.DataFrame(np.geomspace(0.2, 2000, 240) * np.ones((len(frame), 1))).add_prefix("transcript")
    means = frame[GENES].join(rest)
    counts = generator.poisson(means.to_numpy() * generator.uniform(0.5, 2, (len(frame), 1)))
    return frame.drop(columns=GENES).join(pd.DataFrame(counts, columns=means.columns))


def array_frame(seed):
    """The genes of `count_frame` as linear intensities, each at a level of its own."""
    frame = count_frame(seed)
    genes = frame.loc[:, "APOE":]
    responses = np.random.default_rng(0).lognormal(1, 0.5, genes.shape[1])
    return frame.drop(columns=genes.columns).join((genes + 20) * responses)


def small_frame(seed, level):
    """A small panel that varies so little that only its size tells that it is linear."""
    frame = cohort_frame(seed, prefix=f"n{seed}_")
    frame[GENES] = level * (frame[GENES] / 512) ** 0.2
    return frame


def other_platform(seed):
    """Values and a feature sheet. APOE has two probes of its own, and one that it shares with CLU."""
    frame = cohort_frame(seed, prefix="p").drop(columns=["sex", "site"])
    probes = {"p1": frame.APOE * 1.2, "p2": frame.APOE * 0.7, "p3": frame.IL6, "p4": frame.CLU, "p5": frame.TNF}
    genes = ["APOE", "APOE", "APOE /// CLU", "CLU", "TNF"]
    return frame.drop(columns=GENES).assign(**probes), pd.DataFrame({"ID": list(probes), "Gene Symbol": genes})
