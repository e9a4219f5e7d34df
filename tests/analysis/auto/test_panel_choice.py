import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from panelhouse.analysis import PanelClassifier
from tests.analysis.auto.synthetic import planted

SEEDS = range(10)


def panels(make, **options):
    return [PanelClassifier(**options).fit(*make(seed)).panel_.tolist() for seed in SEEDS]


def unseen_auc(make, seed):
    model = PanelClassifier().fit(*make(seed=seed))
    values, is_case = make(seed=seed + 100, n=600)
    return roc_auc_score(is_case, model.decision_function(values))


def test_planted_markers_are_recovered():
    for panel in panels(lambda seed: planted([1.5, -1.5, 1.5], n=100, seed=seed)):
        assert set(panel[:3]) == {0, 1, 2}


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_panel_holds_the_true_markers_and_seldom_more(count):
    found = panels(lambda seed: planted([2.0] * count, n=100, seed=seed))
    assert all(sorted(panel[:count]) == list(range(count)) for panel in found)
    assert np.median([len(panel) for panel in found]) == count


def test_copies_of_a_marker_do_not_crowd_out_a_weaker_independent_one():
    def with_copies(seed):
        values, is_case = planted([1.3, 2.0], n=150, seed=seed)
        values[:, 2:8] = values[:, [1]] + 0.05 * values[:, 2:8]
        return values, is_case

    for panel in panels(with_copies):
        assert 0 in panel
        assert len(set(panel) & set(range(1, 8))) == 1


def test_a_marker_without_an_effect_enters_if_it_cancels_noise():
    def with_reference(seed):
        values, is_case = planted([2.5], n=200, p=50, seed=seed)
        values[:, :2] += 2 * np.random.default_rng([seed, 1]).standard_normal((200, 1))
        return values, is_case

    assert all({0, 1} <= set(panel) for panel in panels(with_reference))


def test_skewed_markers_predict_well():
    def skewed(**options):
        values, is_case = planted([1.5, 1.5, 1.5], p=60, **options)
        return 1000 * np.exp(1.5 * values), is_case

    assert np.mean([unseen_auc(skewed, seed) for seed in SEEDS]) > 0.93  # The best possible is 0.967.


def test_noise_scores_one_half():
    assert np.mean([unseen_auc(lambda **options: planted([], **options), seed) for seed in SEEDS]) == pytest.approx(
        0.5, abs=0.03
    )


def test_the_search_score_is_near_the_true_auc_of_a_clear_marker():
    scores = [PanelClassifier().fit(*planted([1.5], n=400, seed=seed)).score_ for seed in SEEDS]
    assert np.mean(scores) == pytest.approx(0.856, abs=0.02)


def test_forced_markers_open_the_panel_in_order_even_if_useless():
    values, is_case = planted([2.5], p=900)
    values[:, 7] = 3.0
    model = PanelClassifier(max_size=4, forced=[800, 7]).fit(values, is_case)
    assert model.panel_[:3].tolist() == [800, 7, 0]
    assert len(model.steps_) == 4
    assert model.score_ == model.steps_[len(model.panel_) - 1].score


def test_feature_weights_carry_the_sign_and_shrink_noise():
    weights = PanelClassifier().fit(*planted([2.0, -2.0])).feature_weights_
    assert weights[0] > 0.5 > 0.15 > np.abs(weights[2:]).max()
    assert weights[1] < -0.5


@pytest.mark.parametrize("levels", [None, 2])
def test_column_order_changes_nothing_even_with_ties(levels):
    for seed in range(5):
        values, is_case = planted([1.0, 1.0], n=16, p=700, seed=seed)
        values = values if levels is None else (values > 0).astype(float)
        order = np.random.default_rng(seed).permutation(700)
        first, second = (PanelClassifier().fit(columns, is_case) for columns in (values, values[:, order]))
        np.testing.assert_array_equal(values[:, first.panel_], values[:, order[second.panel_]])
        np.testing.assert_allclose(first.predict_proba(values), second.predict_proba(values[:, order]), atol=1e-9)


def test_the_number_of_threads_changes_no_digit():
    values, is_case = planted([1.0, 0.8], p=5000)
    answers = []
    for threads in (1, 4):
        with threadpool_limits(threads):
            answers.append(PanelClassifier().fit(values, is_case).decision_function(values))
    np.testing.assert_array_equal(*answers)


def test_the_seed_does_not_change_the_panel():
    values, is_case = planted([1.0, 0.8])
    assert len({tuple(PanelClassifier(seed=seed).fit(values, is_case).panel_) for seed in range(4)}) == 1


def test_replicates_of_a_subject_add_no_evidence():
    values, is_case = planted([], n=40)
    subjects = np.repeat(np.arange(40), 4)
    once = PanelClassifier().fit(values, is_case)
    repeated = PanelClassifier().fit(values[subjects], is_case[subjects], groups=subjects)
    assert repeated.score_ == pytest.approx(once.score_, abs=0.01)
    assert np.abs(repeated.predict_proba(values)[:, 1] - 0.5).mean() < 0.15
    ungrouped = PanelClassifier().fit(values[subjects], is_case[subjects])
    assert np.abs(ungrouped.predict_proba(values)[:, 1] - 0.5).mean() > 0.25


def test_a_marker_of_the_site_is_passed_over():
    values, is_case = planted([1.2], n=200, p=50)
    sites = is_case ^ (np.arange(200) % 8 == 0)
    values[:, 1] += 6 * sites
    assert PanelClassifier(max_size=1).fit(values, is_case).panel_.tolist() == [1]
    assert PanelClassifier(max_size=1).fit(values, is_case, sites=sites).panel_.tolist() == [0]


def test_a_marker_that_works_in_one_site_only_is_passed_over():
    values, is_case = planted([1.0], n=400, p=50)
    sites = np.where(np.arange(400) % 2, "north", "south")
    values[:, 1] += 5 * (is_case & (sites == "north"))
    assert PanelClassifier(max_size=1).fit(values, is_case).panel_.tolist() == [1]
    assert PanelClassifier(max_size=1).fit(values, is_case, sites=sites).panel_.tolist() == [0]


def test_sites_that_hold_one_class_each_still_give_a_panel():
    values, is_case = planted([2.5])
    assert PanelClassifier().fit(values, is_case, sites=is_case).panel_[0] == 0


def test_in_a_whole_assay_a_large_difference_beats_a_small_tidy_one():
    values, is_case = planted([2.0, 2.5])
    values[:, :2] *= [2.0, 0.2]
    assert PanelClassifier(max_size=1).fit(values, is_case).panel_.tolist() == [0]


@pytest.mark.parametrize("seed", range(5))
def test_in_a_targeted_assay_no_markers_unit_changes_the_panel(seed):
    values, is_case = planted([1.0, 0.8, 0.6], p=40, seed=seed)
    other = values * 10.0 ** np.random.default_rng(seed).integers(-3, 4, 40)
    first, second = (PanelClassifier().fit(each, is_case) for each in (values, other))
    assert first.panel_.tolist() == second.panel_.tolist()
    np.testing.assert_allclose(first.decision_function(values), second.decision_function(other), atol=1e-8)


@pytest.mark.parametrize(
    ("of_disease", "of_age", "same_population", "age_matched"),
    [(3, 0, 0.85, 0.85), (3, 3, 0.85, 0.85), (0, 3, 0.5, 0.5)],
)
def test_a_panel_neither_borrows_ages_accuracy_nor_loses_its_own(of_disease, of_age, same_population, age_matched):
    def cohort(seed, n, older=1.19):
        values, is_case = planted([1.0] * of_disease, n=n, p=100, seed=seed)
        age = older * is_case + np.random.default_rng([seed, 1]).standard_normal(n)
        values[:, 10 : 10 + of_age] += 1.5 * age[:, None]
        return values, is_case, age

    aucs = []
    for seed in range(30):
        values, is_case, age = cohort(seed, 100)
        model = PanelClassifier().fit(values, is_case, covariates=age)
        unseen = (cohort(99, 600), cohort(98, 600, older=0))
        aucs.append([roc_auc_score(truth, model.decision_function(new)) for new, truth, _ in unseen])
    assert np.mean(aucs, axis=0) == pytest.approx([same_population, age_matched], abs=0.04)
