"""Synthetic cohorts for the tests of the pipeline and its estimates."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.refit import refit
from panelhouse.analysis.estimates.selection import Procedure
from panelhouse.analysis.estimates.summary import Answer, summarise
from panelhouse.analysis.estimates.transfer import train_on, transfer
from panelhouse.analysis.methods import make_method
from panelhouse.analysis.metrics.results import Scores
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.splits import leave_one_out, random_splits, stratified_folds
from panelhouse.analysis.vocabulary import Protocol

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
    return Cohort(name, samples, ids, values, TwoClasses(is_case), covariates=known)


def ray(shared, name):
    """One of the sets of Ray et al. 2007."""
    table = pd.read_csv(shared / "data" / "ray2007" / f"{name}.csv", index_col=0)
    is_case, values = table["class"].str.endswith("AD").to_numpy(), table.select_dtypes("number")
    return Cohort(
        name, np.array(table.index, str), np.array(values.columns, str), values.to_numpy(), TwoClasses(is_case)
    )


def scored(is_case, score, *, subjects=None, protocol="transfer", probability=None):
    """The estimate that one model with these scores would get."""
    cohort = replace(synthetic(len(score), 1), outcome=TwoClasses(np.asarray(is_case, bool)), subjects=subjects)
    score = np.asarray(score, float)
    answer = Answer(0, 0, np.arange(len(score)), Scores(score, score > 0, probability))
    return summarise(cohort, [answer], Protocol(protocol), classifier="c", train_cohort="a", is_corrected=False)


def by(method="auto", max_size=None, options=None, **settings):
    """The procedure of a method."""
    return Procedure(make_method(method, max_size, options), **settings)


def transferred(train, test, panel, *, align="auto", case_share=None, reference_samples=(), **training):
    return transfer(
        train_on(train, panel, **training),
        test,
        align=align,
        case_share=case_share,
        reference_samples=reference_samples,
    )


def loocv(cohort, panel, **settings):
    return refit(cohort, panel, leave_one_out(cohort), **settings)


def holdout(cohort, panel, *, splits=5000, train_per_class=None, seed=0, **settings):
    divided = random_splits(cohort, splits=splits, train_per_class=train_per_class, seed=seed)
    return refit(cohort, panel, divided, seed=seed, **settings)


def kfold(cohort, panel, *, folds=10, repeats=10, seed=0, **settings):
    divided = stratified_folds(cohort, folds=folds, repeats=repeats, seed=seed)
    return refit(cohort, panel, divided, seed=seed, **settings)
