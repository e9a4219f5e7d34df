"""Synthetic cohorts for the warehouse's tests."""

import numpy as np
import pandas as pd

LABELS = {"label": "diagnosis", "case": "AD", "control": "healthy"}
OF_PANELS = "(from estimates where classifier not in ('covariates', 'combined'))"
PLANTED = ["APOE", "CLU"]
GENES = [*PLANTED, "TNF", "IL6", "IL3", "EGF", "APP", "MAPT", "BIN1", "CR1", "TREM2", "SORL1"]


def cohort_frame(seed, *, per_class=24, others=6, prefix="s"):
    """Linear intensities. APOE and CLU follow the label, and TNF follows age."""
    generator = np.random.default_rng(seed)
    diagnosis = np.array(["AD"] * per_class + ["healthy"] * per_class + ["PD"] * others)
    n = len(diagnosis)
    age = generator.integers(55, 90, n)
    logs = generator.normal(9, 0.5, (n, len(GENES)))
    logs[:, :2] += 0.9 * (diagnosis == "AD")[:, None]
    logs[:, 2] += 0.05 * (age - 70)
    facts = {
        "sample_id": [f"{prefix}{number:03}" for number in range(n)],
        "diagnosis": diagnosis,
        "age": age,
        "sex": generator.choice(["F", "M"], n),
        "site": np.resize(["north", "south"], n),
    }
    return pd.DataFrame(facts | dict(zip(GENES, np.round(2**logs, 2).T, strict=True)))


def rows(warehouse, query, *parameters):
    with warehouse.reading() as connection:
        return connection.execute(query, parameters).fetchall()
