from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.decomposition import PCA

from panelhouse.analysis.outcomes import SeveralClasses
from panelhouse.analysis.quality.attributes import is_inseparable, typed
from panelhouse.analysis.quality.components import explained, principal_components
from panelhouse.analysis.quality.review import review
from panelhouse.analysis.quality.sex import check_sex
from panelhouse.analysis.steps import Recipe
from panelhouse.analysis.vocabulary import Normalisation, Scale
from tests.analysis.cohorts import synthetic


@pytest.mark.parametrize("standardise", [False, True])
@pytest.mark.parametrize("shape", [(30, 200), (200, 12), (4, 50), (20, 2)])
def test_components_equal_scikit_learns(shape, standardise):
    generator = np.random.default_rng(0)
    values = generator.normal(20, generator.uniform(1, 3, shape[1]), shape)
    values[1, 0], values[2, 1] = np.nan, -np.inf
    filled = pd.DataFrame(values).replace(-np.inf, np.nan).apply(lambda column: column.fillna(column.mean()))
    found = principal_components(values, standardise=standardise)
    oracle = PCA(min(5, shape[0] - 1, shape[1]), svd_solver="full")
    scores = oracle.fit_transform(filled / filled.std() if standardise else filled)
    assert np.abs(found.scores) == pytest.approx(np.abs(scores), abs=1e-8)
    assert found.shares == pytest.approx(oracle.explained_variance_ratio_)


def test_explained_shares_equal_statsmodels():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({"site": generator.choice(["a", "b", "c", ""], 60), "age": generator.normal(70, 5, 60)})
    frame["pc"] = generator.normal(size=60) + 2 * (frame.site == "a") + 0.2 * frame.age
    frame.loc[:4, "age"] = np.nan
    for name, rows in (("site", frame.site != ""), ("age", frame.age.notna())):
        fit = smf.ols(f"pc ~ {name}", frame[rows]).fit()
        found = explained(frame[["pc"]].to_numpy(), np.array(frame[name].tolist()))
        assert (found.n_samples, *found.shares, *found.p_values) == pytest.approx(
            (fit.nobs, fit.rsquared_adj, fit.f_pvalue)
        )
    assert explained(frame[["pc"]].to_numpy(), np.arange(60).astype(str)) is None


def test_plate_numbers_are_categories_and_ages_are_numbers():
    texts = np.array([*np.resize(np.arange(60, 72), 47), "NA"]).astype(str)
    assert typed(texts, is_technical=True)[[0, -1]].tolist() == ["60", ""]
    assert typed(texts, is_technical=False)[[0, -1]] == pytest.approx([60, np.nan], nan_ok=True)
    assert typed(np.array(["Kiel", "KIEL", "?"]), is_technical=False).tolist() == ["Kiel", "Kiel", ""]


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_site_and_outlier_are_found_and_loading_is_not(seed):
    generator = np.random.default_rng(seed)
    cohort = replace(synthetic(60, 300, markers=0, seed=seed), scale=Scale.LOG2)
    site, loading = generator.choice(["x", "y", "z"], 60), generator.normal(0, 2, 60)
    cohort.values[:] += 20 + loading[:, None] + np.outer(site == "x", generator.normal(0, 0.8, 300))
    cohort.values[7, :200] = np.nan
    attributes = {"label": cohort.is_case.astype(str), "loading": loading, "site": site}
    recipe = Recipe(normalise=Normalisation.MEDIAN)
    found = review(cohort, recipe, attributes, outcome_key="label", genes={}, standardise=False)
    assert found.leading == ["site"]
    assert [each.subject for each in found.outliers] == [cohort.sample_ids[7]]
    assert found.before[:, 2] == pytest.approx(np.nanmedian(cohort.values, axis=1))
    assert found.after[:, 2].std() < 0.1 * found.before[:, 2].std()
    assert not is_inseparable(cohort, site)
    assert is_inseparable(cohort, np.where(cohort.is_case, site, "w"))


@pytest.mark.parametrize("seed", range(5))
def test_swapped_sexes_are_found_and_noise_accuses_nobody(seed):
    cohort = synthetic(60, 10, markers=0, seed=seed)
    is_male = np.arange(60) % 2 == 0
    genes = dict(zip(cohort.feature_ids.tolist(), [("XIST",), ("RPS4Y1",), ("DDX3Y",), ("UTY",)], strict=False))
    recorded = np.where(is_male, "male", "female")
    assert check_sex(cohort, recorded, genes).note.genes == ()
    cohort.values[:, :3] += np.outer(is_male, [-9, 9, 9])
    assert check_sex(cohort, recorded[::-1], genes).is_mismatch.all()
    recorded[[2, 3]] = recorded[[3, 2]]
    note = check_sex(cohort, recorded, genes).note
    assert (note.genes, note.mismatched) == (("DDX3Y", "RPS4Y1", "XIST"), tuple(cohort.sample_ids[2:4]))


def test_outliers_are_found_among_several_classes():
    cohort = synthetic(60, 300, markers=0)
    cohort = replace(
        cohort, outcome=SeveralClasses.from_columns({"class_name": np.resize(["a", "b", "c"], 60).tolist()})
    )
    cohort.values[[4, 5]] *= 5
    found = review(cohort, Recipe(), {}, outcome_key="label", genes={}, standardise=False)
    assert [each.subject for each in found.outliers] == cohort.sample_ids[[4, 5]].tolist()
