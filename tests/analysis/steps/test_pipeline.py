from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.steps.base import Recipe
from panelhouse.analysis.steps.pipeline import fit_pipeline, in_splits
from panelhouse.analysis.steps.set_aside import set_aside_reasons
from panelhouse.analysis.vocabulary import SetAside
from panelhouse.wording import naming_remedies, word
from tests.analysis.cohorts import synthetic


@given(
    seed=st.integers(0, 10**6),
    recipe=st.builds(Recipe, st.booleans(), st.booleans(), st.sampled_from(["mean", "zero"])),
)
def test_all_splits_at_once_equal_one_at_a_time(seed, recipe):
    rng, cohort = np.random.default_rng(seed), synthetic(40, 3, seed=seed, covariates=True)
    cohort.values[rng.random((40, 3)) < 0.1] = np.nan
    cohort.values[rng.random((40, 3)) < 0.1] = -np.inf
    cohort = replace(cohort, batches=np.repeat(["rare", "b", "c"], [1, 19, 20]))
    is_train = rng.random((4, 40)) < 0.7
    expected = [fit_pipeline(cohort.rows(rows), recipe=recipe)[0].apply(cohort) for rows in is_train]
    np.testing.assert_allclose(in_splits(cohort, range(3), is_train, recipe), expected, atol=1e-7)


def test_gaps_and_zeros_of_new_samples_take_training_values():
    train = replace(synthetic(4, 1), values=np.array([[2.0], [3.0], [9.0], [np.nan]]))
    new = replace(synthetic(3, 1), values=np.array([[np.nan], [-np.inf], [-50.0]]))
    assert fit_pipeline(train)[0].apply(new).ravel().tolist() == [3, 1, -50]


def test_constant_and_sparse_features_are_set_aside():
    values = np.tile(np.arange(10.0)[:, None], 6)
    values[:2, 1] = values[:3, 2] = values[:, 5] = np.nan
    values[:, 3], values[:, 4] = [np.nan, *[7] * 9], -np.inf
    sparse = SetAside.SPARSE
    assert set_aside_reasons(synthetic(10, 6).with_values(values)).tolist() == [
        "",
        "",
        sparse,
        "constant",
        "constant",
        sparse,
    ]


def test_batches_are_levelled_and_an_unseen_one_is_left_alone():
    cohort = replace(synthetic(200, 1, markers=0), batches=np.repeat(["a", "b"], 100))
    cohort.values[100:] += 5
    pipeline, corrected = fit_pipeline(cohort, recipe=Recipe(batches=True))
    values = corrected.values
    assert abs(values[:100].mean() - values[100:].mean()) < 0.1
    unseen = replace(cohort, batches=np.full(200, "c"))
    np.testing.assert_allclose(pipeline.apply(unseen), cohort.values)
    assert "200 of 200" in word(pipeline.notes(unseen)[0])


def test_a_batch_adjustment_needs_real_batches():
    cohort = synthetic()
    with pytest.raises(AnalysisError, match="--batch"), naming_remedies():
        Recipe(batches=True).check(cohort)
    with pytest.raises(AnalysisError, match="39 terms"):
        Recipe(batches=True).check(replace(cohort, batches=cohort.sample_ids))
