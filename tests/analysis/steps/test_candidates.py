import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from panelhouse.analysis import PanelClassifier, arrays
from panelhouse.analysis.estimates.nested import nested
from panelhouse.analysis.estimates.selection import assay_for, search_in, select
from panelhouse.analysis.steps import candidates
from panelhouse.analysis.steps.base import Recipe
from panelhouse.analysis.steps.pipeline import fit_pipeline
from panelhouse.analysis.steps.set_aside import is_usable
from panelhouse.analysis.tasks import running_on
from panelhouse.analysis.vocabulary import Imputation, Normalisation
from tests.analysis.cohorts import by, synthetic
from tests.analysis.steps.test_normalise import as_counts, intensities, reads_of


@settings(deadline=None, max_examples=40)
@given(
    seed=st.integers(0, 10**6),
    normalise=st.sampled_from(["none", "median", "quantile", "size-factors"]),
    impute=st.sampled_from(list(Imputation)),
    is_in_model=st.booleans(),
    has_pool=st.booleans(),
)
def test_a_fold_in_blocks_equals_the_pipeline_on_its_own_copy(seed, normalise, impute, is_in_model, has_pool):
    rng, cohort = np.random.default_rng(seed), intensities(30, 150, seed, covariates=True)
    if normalise == "size-factors":
        cohort = as_counts(cohort, reads_of(cohort, 2, seed))
    else:
        cohort.values[:, 60:][rng.random((30, 90)) < np.linspace(0.6, 0, 90)] = np.nan
        cohort.values[::4, 10] = -np.inf
        cohort.values[:-2, 11] = 7.0
    recipe = Recipe(normalise=Normalisation(normalise), impute=impute, max_missing=0.3)
    procedure = by("auto" if is_in_model else "svmtfs", 1, recipe=recipe, pool=range(1, 150, 2) if has_pool else None)
    is_train = np.arange(30) % 3 != np.arange(3)[:, None]
    is_train[:, -2:] = [[True], [False], [True]]
    with pytest.MonkeyPatch.context() as small:
        small.setattr(arrays, "_VALUES_PER_BLOCK", 1)
        small.setattr(candidates, "_VALUES_PER_FIT", 500)
        found = search_in(assay_for(cohort, procedure, is_train), 1, procedure, procedure.method)
        values = found.candidates.in_rows(np.arange(30)).whole().values

    train = cohort.rows(is_train[1])
    usable = np.intersect1d(np.flatnonzero(is_usable(train, recipe)), procedure.offered(cohort))
    pipeline, _ = fit_pipeline(train, usable, replace(recipe, in_model=is_in_model))
    np.testing.assert_array_equal(found.columns, usable)
    np.testing.assert_allclose(values, pipeline.apply(cohort), atol=1e-9)


def test_the_method_auto_and_the_public_classifier_agree():
    cohort = synthetic(60, 300, effect=1.0)
    cohort = replace(cohort, subjects=np.array([f"p{29 - row // 2}" for row in range(60)]), is_normalised=True)
    public = PanelClassifier(same_unit=False).fit(cohort.values, cohort.is_case, groups=cohort.subjects)
    selection = select(cohort, by())
    assert selection.panel.tolist() == public.panel_.tolist()
    np.testing.assert_allclose(selection.model(0)[0].predict(cohort).score, public.decision_function(cohort.values))


def test_no_fold_copies_the_matrix():
    procedure = by(recipe=Recipe(normalise=Normalisation.MEDIAN, impute=Imputation.AUTO))
    nested(intensities(), procedure, repeats=1)
    cohort = intensities(600, 5000)
    cohort.values[::50, ::7] = np.nan
    with running_on(threads=1):
        tracemalloc.start()
        nested(cohort, procedure, folds=3, repeats=1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 0.6 * cohort.values.nbytes
