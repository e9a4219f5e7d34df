"""A small synthetic cohort, and ways to save and compare it."""

import numpy as np
import pandas as pd

GENES = ["APOE", "APP", "PSEN1", "TREM2", "CLU", "BIN1", "CR1", "SORL1", "ABCA7", "CD33", "MAPT", "GRN"]
SAMPLES = [f"P{number:02}" for number in range(8)]


def cohort():
    """Samples in rows: an id, three attributes, and the genes, with one gap and one negative value."""
    random = np.random.default_rng(0)
    values = pd.DataFrame(random.lognormal(6, 1.5, (len(SAMPLES), len(GENES))).round(2), columns=GENES)
    values.iloc[2, 3], values.iloc[1, 1] = np.nan, -60.45
    facts = {"sample_id": SAMPLES, "group": ["AD", "control"] * 4, "age": np.arange(8) + 70.5, "site": "Malmö"}
    return pd.concat([pd.DataFrame(facts), values], axis=1)


def matrix():
    """The values alone, with genes in rows."""
    return cohort().set_index("sample_id")[GENES].T.rename_axis(index="gene", columns=None)


def attribute(dataset, key):
    return {row["sample_id"]: row["value"] for row in dataset.attributes.to_pylist() if row["key"] == key}


def keys(dataset):
    return set(dataset.attributes["key"].to_pylist())


def assert_has_values(dataset):
    assert (dataset.sample_ids, dataset.feature_ids) == (SAMPLES, GENES)
    np.testing.assert_array_equal(dataset.values, matrix().to_numpy())
    assert dataset.values.flags.c_contiguous


def assert_is_cohort(dataset):
    assert_has_values(dataset)
    for key in ("group", "age", "site"):
        assert attribute(dataset, key) == dict(zip(SAMPLES, cohort()[key].astype(str), strict=True))
