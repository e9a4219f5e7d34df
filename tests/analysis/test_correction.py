import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panelhouse.analysis.correction import correct, learn_design, rlm
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.steps.floor import floored
from panelhouse.wording import word
from tests.analysis.cohorts import ORACLE


def paper_rows(table):
    covariates = {"age": table["age"].to_numpy(float), "sex": table["sex"].to_numpy(str)}
    return learn_design(covariates, reference="zero").rows(covariates, len(table))


def plain_huber(y, rows):
    x, weights, residuals = np.column_stack([np.ones(len(y)), rows]), np.ones(len(y)), np.zeros(len(y))
    for step in range(21):
        beta = np.linalg.lstsq(x * weights[:, None] ** 0.5, y * weights**0.5)[0]
        before, residuals = residuals, y - x @ beta
        if step and np.linalg.norm(before - residuals) <= 1e-4 * np.linalg.norm(before):
            break
        bend = 1.345 * np.median(abs(residuals)) / 0.6745
        weights = bend / np.maximum(abs(residuals), bend)
    return beta


def test_coefficients_are_those_of_mass_with_gaps_and_ties():
    table = pd.read_csv(ORACLE / "synthetic_rlm_input.csv")
    expected = pd.read_csv(ORACLE / "synthetic_rlm_coefficients.csv")
    np.testing.assert_allclose(rlm(table.filter(like="f").to_numpy(), paper_rows(table)), expected, atol=1e-9)


def test_corrected_serum_arrays_are_those_of_mass(shared):
    folder = shared / "data" / "gse29676_subset"
    samples = pd.read_csv(folder / "samples.csv", index_col=0).dropna(subset=["age", "sex"])
    expected = pd.read_csv(shared / "reference" / "rlm_gse29676_subset.csv", index_col=0)
    values = np.log2(pd.read_csv(folder / "foreground.csv", index_col=0).loc[expected.index, samples.index].T.values)
    rows = paper_rows(samples)
    theirs = values - rows @ expected[["age", "sex_male"]].to_numpy().T
    np.testing.assert_allclose(correct(values, rows, rlm(values, rows)[:, 1:]), theirs, atol=1e-6)


@given(seed=st.integers(0, 10**6), n=st.integers(12, 80), terms=st.integers(0, 3), tails=st.integers(1, 9))
def test_kernel_equals_plain_reweighted_least_squares(seed, n, terms, tails):
    rng = np.random.default_rng(seed)
    rows, y = rng.normal(size=(n, terms)), rng.standard_t(tails, n)
    known = np.arange(n) >= seed % 3
    ours = rlm(np.where(known, y, np.nan)[:, None], rows)[0]
    np.testing.assert_allclose(ours, plain_huber(y[known], rows[known]), atol=1e-7)


def test_terms_that_the_samples_cannot_tell_apart_get_no_slope():
    rng = np.random.default_rng(0)
    age, male, y = rng.uniform(50, 90, 30), np.arange(30) % 2, rng.normal(size=30)
    values = np.column_stack([y, np.where(male, y, np.nan), np.full(30, 0.1), np.full(30, np.nan), y])
    values[2:, 4] = np.nan
    fits = rlm(values, np.column_stack([age, male, 2 * age]))
    np.testing.assert_allclose(fits[0], [*plain_huber(y, np.column_stack([age, male])), 0])
    np.testing.assert_allclose(fits[1], [*plain_huber(y[male == 1], age[male == 1]), 0, 0])
    np.testing.assert_array_equal(fits[2:, 1:], 0)
    np.testing.assert_allclose(fits[2:, 0], [0.1, np.nan, y[:2].mean()])


def test_unknown_covariates_take_the_training_mean_and_say_so():
    design = learn_design({"age": np.array([60.0, 70, 80, 90]), "sex": np.array(["male", "female", "male", "male"])})
    assert [(term.name, term.centre) for term in design.terms] == [("age", 75), ("sex=male", 0.75)]
    new = {"sex": np.array(["female", "male", "other"], dtype=object)}
    assert design.rows(new, 3).tolist() == [[0, -0.75], [0, 0.25], [0, 0]]
    age, sex = map(word, design.substitutions(new))
    assert "age is absent" in age
    assert "1 of 3" in sex


def test_bad_covariates_are_named():
    with pytest.raises(AnalysisError, match="'age' has gaps"):
        learn_design({"age": np.array([1.0, np.nan])})
    with pytest.raises(AnalysisError, match=r"'age' is a number .* but text"):
        learn_design({"age": np.array([1.0, 2.0])}).rows({"age": np.array(["old"])}, 1)
    with pytest.raises(AnalysisError, match="mean or zero"):
        learn_design({}, reference="median")


def test_floor_is_half_the_smallest_positive_value():
    values = np.array([[3.0, -np.inf], [-np.inf, np.nan], [5.0, -np.inf]])
    np.testing.assert_array_equal(floored(values), [[3, 0], [2, np.nan], [5, 0]])


def test_importing_it_does_not_load_scikit_learn():
    code = "import sys, panelhouse.analysis.correction; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
