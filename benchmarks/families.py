"""The families of independent cohorts, and the transfers among them."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.harness import SHARED

FOLDER = SHARED / "data" / "families"

GROUPS = {
    "omics, developed on": [
        "bladder_invasion",
        "lupus_blood",
        "ovarian_grade",
        "ovarian_serous",
        "gastric_plasma_metabolome",
        "ibd_stool_metabolome",
    ],
    "omics, set aside": ["glioma_grade", "lung_serum_metabolome", "ra_synovium"],
    "stool, developed on": ["crc_stool"],
    "stool, set aside": ["parkinson_stool"],
}
"""The families that were set aside had no part in designing `auto`, the normalising step or `calibrate`."""


def read_family(family: str) -> dict[str, pd.DataFrame]:
    """Each cohort's `sample_id`, `class` and features, in the order of the index."""
    index = pd.read_csv(FOLDER / "INDEX.tsv", sep="\t")
    return {
        f"{family}_{cohort}": pd.read_parquet(FOLDER / family / f"{cohort}.parquet").drop(
            columns=["age", "sex", "subject"], errors="ignore"
        )
        for cohort in index.cohort[index.family == family]
    }


def transfers(cohorts: list[str]) -> Iterator[tuple[str, list[str], str]]:
    """Each cohort is predicted from the next one alone, and from all the others. With two, those are the same."""
    for place, test in enumerate(cohorts):
        yield "one", [cohorts[(place + 1) % len(cohorts)]], test
        if len(cohorts) > 2:
            yield "all", [cohort for cohort in cohorts if cohort != test], test
