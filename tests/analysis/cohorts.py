"""Synthetic cohorts for the tests of the pipeline and its estimates."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.metrics import gather, summarise
from panelhouse.analysis.pipeline.models import Scores

ORACLE = Path(__file__).parent / "oracle"


def synthetic(n=40, features=12, *, markers=2, effect=2.0, share=0.5, seed=0, covariates=False, name="synthetic"):
    """Standard normal features, of which the first `markers` are `effect` higher in cases."""
    rng = np.random.default_rng(seed)
    is_case = rng.permutation(np.arange(n) < round(share * n))
    values = rng.normal(size=(n, features))
    values[is_case, :markers] += effect
    known = {"age": rng.uniform(50, 90, n), "sex": rng.choice(["female", "male"], n)} if covariates else {}
    if covariates:
        values += 0.05 * (known["age"][:, None] - 70)
    samples, ids = (np.array([f"{kind}{i:05}" for i in range(k)]) for kind, k in (("s", n), ("f", features)))
    return Cohort(name, samples, ids, values, is_case, known)


def ray(shared, name):
    """One of the sets of Ray et al. 2007."""
    table = pd.read_csv(shared / "data" / "ray2007" / f"{name}.csv", index_col=0)
    is_case, values = table["class"].str.endswith("AD").to_numpy(), table.select_dtypes("number")
    return Cohort(name, np.array(table.index, str), np.array(values.columns, str), values.to_numpy(), is_case)


def scored(is_case, score, *, subjects=None, protocol="transfer", probability=None):
    """The estimate that one model with these scores would get."""
    cohort = replace(synthetic(len(score), 1), is_case=np.asarray(is_case, bool), subjects=subjects)
    score = np.asarray(score, float)
    predictions = gather(cohort, [(0, 0, np.arange(len(score)), Scores(score, score > 0, probability))])
    return summarise(predictions, protocol=protocol, classifier="c", cohort="b", train_cohort="a", is_corrected=False)
