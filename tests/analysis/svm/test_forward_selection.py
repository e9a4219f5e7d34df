import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

from panelhouse.analysis import SVMForwardSelector, SVMTopForwardSelector, progress, svm_loocv_accuracy
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.svm import scoring
from tests.analysis.svm.oracle import cohorts, hinge_loss, left_out_correct, subjects_of, synthetic

each_selector = pytest.mark.parametrize("selector", [SVMForwardSelector, SVMTopForwardSelector])


def assert_exhaustive(selector, values, correct_of):
    """Each step is the best of all the candidates, and the search ends where the rule says."""
    panel, best = [], -1
    for step in selector.steps_:
        rest = [c for c in np.flatnonzero(np.ptp(values, axis=0)) if c not in panel]
        counts = np.array(correct_of([[*panel, c] for c in rest]))
        assert step.correct == counts.max()
        assert sorted(step.ties) == np.compress(counts == counts.max(), rest).tolist()
        assert step.feature == step.ties[0]
        assert step.is_accepted == (step.correct > best)
        if step.is_accepted:
            panel, best = [*panel, step.feature], step.correct
    assert (selector.panel_, selector.score_) == (panel, best / len(values))
    assert not step.is_accepted or best == len(values) or len(rest) == 1


@each_selector
def test_selectors_pass_the_estimator_checks(selector):
    check_estimator(selector(n_jobs=1), on_skip=None)


@given(cohorts(), st.booleans())
def test_the_pruned_search_equals_an_exhaustive_one_through_libsvm(cohort, by_subject):
    values, is_case = cohort
    groups = subjects_of(is_case, 1) if by_subject else None
    selector = SVMForwardSelector(score_features=False).fit(values, is_case, groups)
    assert_exhaustive(
        selector, values, lambda panels: [left_out_correct(values[:, p], is_case, groups) for p in panels]
    )
    last = selector.steps_[-1]
    losses = [hinge_loss(values[:, [*selector.panel_[: last.step - 1], c]], is_case) for c in last.ties]
    assert last.hinge_loss == pytest.approx(losses[0], abs=1e-3)
    assert (np.diff(losses) > -1e-3).all()


@settings(max_examples=25)
@given(cohorts(features=600), st.booleans())
def test_pruning_keeps_the_winner_and_its_ties_among_many_candidates(cohort, by_subject):
    values, is_case = cohort
    groups = subjects_of(is_case, 2) if by_subject else None
    selector = SVMForwardSelector(score_features=False).fit(values, is_case, groups)
    assert_exhaustive(
        selector,
        values,
        lambda panels: (svm_loocv_accuracy(values, is_case, panels, groups=groups) * len(values)).round(),
    )


def test_the_top_search_walks_down_the_single_feature_ranking():
    values, is_case = synthetic(0, n=40, features=12)
    alone = [left_out_correct(values[:, [c]], is_case) for c in range(12)]
    ranking = sorted(range(12), key=lambda c: (-alone[c], hinge_loss(values[:, [c]], is_case)))
    selector = SVMTopForwardSelector().fit(values, is_case)
    assert selector.feature_scores_.tolist() == [count / 40 for count in alone]
    assert len(selector.panel_) > 1
    for step in selector.steps_:
        assert step.feature == ranking[step.step - 1]
        assert step.correct == left_out_correct(values[:, ranking[: step.step]], is_case)
    assert selector.steps_[-1].correct <= selector.steps_[-2].correct
    assert selector.panel_ == ranking[: len(selector.steps_) - 1]


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_banded_marker_is_found(seed):
    values, is_case = synthetic(seed, n=80, features=300, shape="banded")
    assert SVMForwardSelector(max_size=1).fit(values, is_case).panel_ in ([0], [1])


@each_selector
@pytest.mark.parametrize("shape", ["noise", "coarse", "sparse"])
def test_the_order_of_the_columns_and_the_names_of_the_classes_do_not_matter(selector, shape):
    values, is_case = synthetic(6, n=20, features=200, shape=shape)
    values[:, 100:] = -values[:, :100]  # a mirrored column ties on the hinge loss too
    order = np.random.default_rng(0).permutation(200)
    first = selector().fit(values, is_case)
    second = selector().fit(values[:, order], np.where(is_case, "AD", "control"))
    assert [list(step.ties) for step in first.steps_] == [order[list(step.ties)].tolist() for step in second.steps_]


def test_threads_isolated_workers_and_skipped_scores_give_the_same_steps(monkeypatch):
    values, is_case = synthetic(7, n=40, features=1200, shape="noise")
    expected = SVMForwardSelector(n_jobs=1).fit(values, is_case).steps_
    quick = SVMForwardSelector(n_jobs=3, score_features=False).fit(values, is_case)
    assert (quick.steps_, quick.feature_scores_) == (expected, None)

    def in_isolation(function, shared, items, **_):
        return [function(pickle.loads(pickle.dumps(shared)), item) for item in items]

    monkeypatch.setattr(scoring, "run_tasks", in_isolation)
    assert SVMForwardSelector().fit(values, is_case).steps_ == expected


@each_selector
def test_forced_features_open_the_panel_and_count_towards_its_size(selector):
    values, is_case = synthetic(8, n=60)
    fitted = selector(max_size=3, forced=[5, 3]).fit(values, is_case)
    assert fitted.panel_ in ([5, 3, 0], [5, 3, 1])
    assert [step.is_forced for step in fitted.steps_] == [True, True, False]
    assert fitted.score_ == left_out_correct(values[:, fitted.panel_], is_case) / 60
    assert fitted.get_support(indices=True).tolist() == sorted(fitted.panel_)


@each_selector
def test_constant_and_empty_columns_are_never_picked(selector):
    values, is_case = synthetic(9, features=4, shape="noise", cases=20)
    values[:, 0], values[:, 1] = 0.1, np.nan
    fitted = selector().fit(values, is_case)
    assert {column for step in fitted.steps_ for column in step.ties} <= {2, 3}
    assert np.isnan(fitted.feature_scores_).tolist() == [True, True, False, False]


def test_a_gap_takes_its_columns_median_and_the_input_is_left_alone():
    values, is_case = synthetic(10)
    values[np.random.default_rng(0).random(values.shape) < 0.1] = np.nan
    filled = np.where(np.isnan(values), np.nanmedian(values, axis=0), values)
    assert SVMForwardSelector().fit(values, is_case).steps_ == SVMForwardSelector().fit(filled, is_case).steps_
    assert np.isnan(values).any()


def test_progress_is_reported_for_each_stage():
    heard = {}
    with progress.listening(lambda stage, done, total: heard.update({stage: done / total})):
        SVMForwardSelector(max_size=2).fit(*synthetic(11, features=1200, shape="noise"))
    assert heard["Scoring features"] == heard["Choosing feature 2"] == 1


@pytest.mark.parametrize(
    ("options", "changes", "message"),
    [
        ({"max_size": 0}, {}, "at least 1"),
        ({"max_size": 1, "forced": [0, 1]}, {}, "at least 2"),
        ({"forced": [9]}, {}, "forced holds 9"),
        ({"forced": [0]}, {"X": np.eye(24, 2, 1)}, "column 0 is constant"),
        ({}, {"X": np.ones((24, 2))}, "Every feature is constant"),
        ({}, {"X": np.full((24, 2), np.inf)}, "infinity"),
        ({}, {"X": np.full((24, 2), "high")}, "high"),
        ({}, {"y": np.zeros(24)}, "one class"),
        ({}, {"y": np.arange(24) % 3}, "3 values"),
        ({}, {"y": np.array(["AD", "control", None] * 8)}, "have a gap"),
        ({}, {"y": np.arange(24) == 0}, "at least 2 samples"),
        ({}, {"y": np.arange(24) < 4, "groups": np.arange(24) // 4}, "at least 2 subjects"),
        ({}, {"groups": [1, 2]}, "each of the 24 samples"),
        ({}, {"groups": ["a", None] * 12}, "no name for row 1"),
    ],
)
def test_bad_input_gets_a_message(options, changes, message):
    values, is_case = synthetic(12)
    with pytest.raises(AnalysisError, match=message):
        SVMForwardSelector(**options).fit(**{"X": values, "y": is_case, **changes})


def test_on_rays_training_set_il1a_comes_first_and_four_second_picks_tie(shared):
    train = pd.read_csv(shared / "data/ray2007/train.csv", index_col="sample_id")
    labels = train.pop("class")
    first, second, *_ = SVMForwardSelector().fit(train, labels).steps_
    assert (train.columns[first.feature], first.correct) == ("IL-1a_1", 67)
    assert (len(second.ties), second.correct) == (4, 69)
