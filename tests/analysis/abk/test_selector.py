import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from panelhouse.analysis import AlphaBetaKSelector
from panelhouse.analysis.abk.errors import InfeasibleRequestError, NoFeatureSurvivesError
from panelhouse.analysis.errors import AnalysisError
from tests.analysis.cohorts import ray, synthetic


def fit(cohort, **options):
    return AlphaBetaKSelector(**options).fit(cohort.values, cohort.is_case)


def names(cohort, columns):
    return {name.removesuffix("_1") for name in cohort.feature_ids[list(columns)]}


def test_rays_training_set_gives_nine_of_the_published_ten(shared):
    cohort = ray(shared, "train")
    selector = fit(cohort)
    found = selector.solution_
    nine = {"EGF", "IL-1a", "IL-3", "IL-6", "MCP-3", "MIP-1d", "TNF-a", "GCSF", "IL-11"}
    assert names(cohort, found.cut_points) == nine | {"BMP-6", "PDGF-BB", "RANTES"}
    assert [row + 1 for row in found.conflicts] == [7, 43, 48]
    assert (found.alpha, found.k, found.beta, found.cover) == (1, 9, 2, 16_884)
    assert (len(found.optima), found.has_all_optima, found.is_optimal) == (3, True, True)
    assert names(cohort, selector.panel_) == nine

    stricter = fit(cohort, beta=3).solution_
    assert (stricter.k, len(stricter.optima), stricter.has_all_optima) == (10, 3, True)
    assert nine | {"PDGF-BB"} not in [names(cohort, optimum.columns) for optimum in stricter.optima]


def test_an_array_is_solved_with_a_proof(shared):
    path = shared / "data" / "tasks" / "huntington_blood.csv.gz"
    table = pd.read_csv(path, index_col=0, engine="pyarrow")
    found = AlphaBetaKSelector().fit(table.iloc[:, 3:].to_numpy(float), table["class"]).solution_
    assert len(found.cut_points) > 3000
    assert found.is_optimal


def test_a_size_limit_takes_the_largest_alpha_that_fits():
    cohort = synthetic(30, 40, markers=16)
    limited = fit(cohort, max_size=6, max_optima=1).solution_
    assert limited.k <= 6 < fit(cohort, alpha=limited.alpha + 1, max_optima=1).solution_.k


def test_ties_do_not_depend_on_column_order_or_on_how_many_are_kept():
    cohort = synthetic(20, 400, markers=350, effect=4)
    shuffled = cohort.columns(np.random.default_rng(1).permutation(400))
    listed = [
        [each.feature_ids[list(optimum.columns)].tolist() for optimum in fit(each, max_size=3).solution_.optima]
        for each in (cohort, shuffled)
    ]
    assert listed[0] == listed[1]
    assert len(listed[0]) == 10
    assert cohort.feature_ids[fit(cohort, max_size=3, max_optima=1).panel_].tolist() == listed[0][0]


def test_forced_features_lead_and_count_towards_the_size_even_without_a_cut():
    selector = fit(synthetic(markers=8, effect=5), forced=[11, 3], max_size=4)
    assert 11 not in selector.solution_.cut_points
    assert selector.panel_[:2].tolist() == [11, 3]
    assert (len(selector.panel_), selector.solution_.k, selector.solution_.alpha) == (4, 4, 3)


def test_conflicts_stay_where_removing_them_would_empty_a_class():
    is_case = np.arange(40) < 20
    values = np.c_[is_case ^ np.isin(np.arange(40), [0, 39]), np.zeros(40)]
    selector = AlphaBetaKSelector().fit(values, is_case)
    assert (len(selector.solution_.conflicts), selector.solution_.conflicts_removed) == (40, False)
    assert selector.panel_.tolist() == [0]


def test_gaps_do_not_count_as_a_bin():
    is_case = np.arange(40) < 25
    values = np.c_[is_case, is_case].astype(float)
    values[[0, 39], 0] = np.nan
    found = AlphaBetaKSelector().fit(values, is_case).solution_
    assert (found.alpha, found.optima[0].columns) == (1, (1,))


@pytest.mark.parametrize(("options", "limit"), [({"effort": 1e-9}, "work"), ({"time_limit": 1e-9}, "time")])
def test_a_limit_gives_a_panel_with_its_gap(options, limit):
    selector = fit(synthetic(60, 80, markers=80, effect=1.2), alpha=3, **options)
    found = selector.solution_
    assert found.stages[1].bound < found.k == len(selector.panel_)
    assert (found.is_optimal, found.gap > 0, found.hit_time_limit) == (False, True, limit == "time")
    assert f"{limit} limit" in found.summary


def test_it_works_in_a_pipeline_with_names_and_text_labels():
    cohort = synthetic(markers=3, effect=4)
    table, labels = pd.DataFrame(cohort.values, columns=cohort.feature_ids), np.where(cohort.is_case, "AD", "NDC")
    pipeline = make_pipeline(AlphaBetaKSelector(), LogisticRegression())
    assert cross_val_score(pipeline, table, labels, cv=2).min() > 0.9
    assert set(pipeline.fit(table, labels)[0].get_feature_names_out()) == set(cohort.feature_ids[:3])


def test_no_survivor_and_infeasible_requests_say_what_is_possible():
    with pytest.raises(NoFeatureSurvivesError, match="None of the 3 features"):
        fit(synthetic(features=3, markers=0))
    cohort = synthetic(features=4, markers=4, effect=9)
    with pytest.raises(InfeasibleRequestError, match="alpha can be 1 to 4 and beta 0 to 4"):
        fit(cohort, alpha=5)
    with pytest.raises(InfeasibleRequestError, match="Raise the size limit to 3"):
        fit(cohort, alpha=3, max_size=2)


@pytest.mark.parametrize(
    "options",
    [
        {"alpha": 0},
        {"beta": 1.5},
        {"max_optima": None},
        {"time_limit": 0},
        {"forced": [12]},
        {"forced": [0, 1], "max_size": 1},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(AnalysisError, match=next(iter(options))):
        fit(synthetic(), **options)
