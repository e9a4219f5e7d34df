import tracemalloc
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from panelhouse.analysis import PanelClassifier, arrays
from panelhouse.analysis.estimates.nested import nested
from panelhouse.analysis.estimates.selection import Procedure, assay_for, search_in, select
from panelhouse.analysis.methods.auto import Auto
from panelhouse.analysis.steps import candidates
from panelhouse.analysis.steps.base import Recipe, Step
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


def added_step(change, *, of_assay, when):
    @dataclass(frozen=True)
    class Added(Step):
        name, needs_whole_assay = "added", of_assay
        applies = classmethod(lambda cls, train, recipe: when(train))
        fit = classmethod(lambda cls, train, recipe: cls())
        sentence = classmethod(lambda cls, train, recipe: None)

        def apply(self, samples):
            return change(samples.values)

    return Added


@pytest.mark.parametrize("normalise", [Normalisation.NONE, Normalisation.MEDIAN])
@pytest.mark.parametrize("of_assay", [True, False])
@pytest.mark.parametrize(
    ("change", "when"),
    [
        (lambda values: np.where(values > 2, np.nan, np.where(values < -2, -np.inf, values)), lambda train: True),
        (np.exp, lambda train: train.values.max() > 0 and len(train.feature_ids) == 40),
        (np.exp, lambda train: len(train) == 20),
        (np.exp, lambda train: len(train) == 30),
    ],
    ids=["makes gaps", "reads the assay", "only in the fold", "not in the fold"],
)
def test_an_added_step_works_in_a_fold_as_on_a_copy_of_its_training_samples(change, when, of_assay, normalise):
    cohort, is_train = synthetic(30, 40), np.arange(30)[None] < 20
    recipe = Recipe(normalise=normalise, added=(added_step(change, of_assay=of_assay, when=when),))
    procedure = by(recipe=recipe)
    found = search_in(assay_for(cohort, procedure, is_train), 0, procedure, procedure.method)

    _, expected = fit_pipeline(cohort.rows(is_train[0]), None, recipe)
    np.testing.assert_allclose(found.candidates.whole().values, expected.values, atol=1e-9)
    np.testing.assert_allclose(found.model(0)[1].values, expected.values[:, found.panel], atol=1e-9)


def test_a_method_that_builds_on_auto_runs_its_own_search_in_every_fold():
    class WithTheLast(Auto):
        def search(self, candidates, forced, seed):
            return super().search(candidates, [len(candidates.feature_ids) - 1], seed)

    cohort, procedure = synthetic(), Procedure(WithTheLast())
    panels = [select(cohort, procedure).panel, *nested(cohort, procedure, folds=3, repeats=1).fold_panels]
    assert [panel[0] for panel in panels] == [11] * 4


def test_whole_numbers_are_normalised_like_their_floats():
    cohort, recipe = intensities(), Recipe(normalise=Normalisation.MEDIAN)
    found, expected = (
        fit_pipeline(cohort.with_values(cohort.values.astype(int).astype(kind)), None, recipe)[1]
        for kind in (int, float)
    )
    np.testing.assert_array_equal(found.values, expected.values)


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
