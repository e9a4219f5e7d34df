from dataclasses import replace

import numpy as np
import pytest

from panelhouse.analysis.cohort import pool_cohorts
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.discovery import Checks, discover
from panelhouse.analysis.estimates.nested import cross_validate, nested, nested_statistic
from panelhouse.analysis.estimates.selection import Procedure, select
from panelhouse.analysis.estimates.transfer import train_on, transfer
from panelhouse.analysis.methods import make_method
from panelhouse.analysis.outcomes import Number, SeveralClasses, TimeToEvent, TwoClasses
from panelhouse.analysis.splits import stratified_folds
from panelhouse.analysis.steps import Recipe
from tests.analysis.frozen_outcomes import cohort_of

FAMILIES = ["cox", "gaussian", "multinomial"]
AUTO = Procedure(make_method("auto"))


def on_noise(family, seed):
    values = np.random.default_rng(seed).normal(size=(80, 150))
    return replace(cohort_of(family), feature_ids=np.arange(150).astype(str), values=values)


@pytest.mark.parametrize("family", FAMILIES)
def test_on_noise_the_nested_estimate_is_at_chance(family):
    found = [nested_statistic(on_noise(family, seed), AUTO) for seed in range(24 if family == "cox" else 6)]
    assert np.mean(found) == pytest.approx(cohort_of(family).outcome.chance, abs=0.05)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_subjects_repeated_samples_give_no_skill(family):
    once = on_noise(family, 0).rows(np.arange(50))
    twice = replace(once.rows(np.repeat(np.arange(50), 2)), subjects=np.repeat(once.sample_ids, 2))
    twice = replace(twice, sample_ids=np.arange(100).astype(str))
    assert not nested(twice, AUTO, repeats=1).result.beats_chance
    assert select(twice, AUTO).panel.tolist() == select(once, AUTO).panel.tolist()


@pytest.mark.parametrize("method", ["auto", "lasso"])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_sites_level_is_taken_off_its_scores(family, method):
    cohort = cohort_of(family, is_adjusted=True)
    moved = cohort.with_values(cohort.values + 3.0 * (cohort.batches == "b")[:, None])
    model = select(moved, Procedure(make_method(method, 2), Recipe(batches=True))).model(0)[0]
    scores = model.predict(moved).score.reshape(80, -1)
    gap = scores[cohort.batches == "a"].mean(axis=0) - scores[cohort.batches == "b"].mean(axis=0)
    assert (np.abs(gap) < scores.std(axis=0)).all()


@pytest.mark.parametrize("method", ["auto", "elastic-net"])
def test_a_numbers_unit_changes_only_the_unit_of_the_predictions(method):
    cohort, procedure = cohort_of("gaussian", is_adjusted=True), Procedure(make_method(method, 3))
    scaled = replace(cohort, outcome=Number(1000 * cohort.outcome.outcome_value - 7))
    plain, other = (select(each, procedure).model(0)[0].predict(each).score for each in (cohort, scaled))
    assert other == pytest.approx(1000 * plain - 7)


def test_one_panel_has_a_marker_for_the_hard_class_too():
    random, names = np.random.default_rng(0), np.tile(["a", "b", "c"], 50)
    values = random.normal(size=(150, 30))
    values[names == "a", :10] += 4
    values[names == "b", 20] += 1.5
    cohort = replace(
        cohort_of("multinomial"),
        sample_ids=np.arange(150).astype(str),
        feature_ids=np.arange(30).astype(str),
        values=values,
        outcome=SeveralClasses(names, ("a", "b", "c")),
    )
    assert 20 in select(cohort, Procedure(make_method("auto", 2))).panel


def test_times_are_permuted_and_cohorts_left_out():
    cohort = cohort_of("cox")
    halves = [replace(cohort.rows(np.arange(80) % 2 == half), name=str(half)) for half in (0, 1)]
    checks = Checks(nested=False, leave_out_strata=True, permutations=19)
    found = discover(pool_cohorts(halves, name="both"), AUTO, checks)
    assert found.permutations.p_value == 0.05
    assert found.estimates[0].metrics["c_index"] > 0.6


@pytest.mark.parametrize("method", ["auto", "lasso"])
@pytest.mark.parametrize("family", FAMILIES)
def test_no_test_sample_reaches_the_model_of_its_fold(family, method):
    """Not through the risk groups' cuts, the baseline hazard, the training mean or the covariates' model either."""
    cohort, procedure = cohort_of(family, is_adjusted=True), Procedure(make_method(method, 2), Recipe(batches=True))
    splits = stratified_folds(cohort, folds=2, repeats=1)
    tested, trained = np.flatnonzero(~splits.is_train[0]), np.flatnonzero(splits.is_train[0])
    source, values = np.arange(80), cohort.values.copy()
    source[tested] = np.resize(trained[:25], len(tested))
    values[tested[1:]] *= 3
    changed = replace(cohort, values=values, outcome=cohort.outcome.rows(source))

    def first_answers(each):
        [(_, [fold, *_])] = cross_validate(each, splits, [procedure], in_full=True)
        for answer in (*fold.answers, *fold.covariates_only, *fold.combined):
            scores = answer.scores
            yield [
                own[0].tolist()
                for own in (scores.score, scores.probability, *scores.details.values())
                if own is not None
            ]

    assert list(first_answers(changed)) == list(first_answers(cohort))


@pytest.mark.parametrize(("family", "column"), [("cox", "time"), ("gaussian", "outcome_value")])
def test_an_outcome_in_another_unit_is_pointed_out(family, column):
    cohort = cohort_of(family)
    trained = train_on(cohort, [0, 1], classifier="auto")
    other = replace(cohort, outcome=replace(cohort.outcome, **{column: 30 * cohort.outcome.columns()[column]}))
    expected = ["outcomes_apart", "horizon_outside"] if family == "cox" else ["outcomes_apart"]
    assert [note.kind for note in transfer(trained, other).frozen.notes] == expected
    assert not transfer(trained, cohort).frozen.notes


def test_a_class_too_small_for_the_folds_has_its_samples_named():
    cohort = cohort_of("multinomial")
    is_rare = cohort.outcome.class_name == "q"
    kept = cohort.rows(~is_rare | (np.cumsum(is_rare) <= 3))
    first, second, third = cohort.sample_ids[is_rare][:3]
    with pytest.raises(AnalysisError, match=f"Merge the class of {first}, {second} and {third} with"):
        nested(kept, AUTO)


def test_cohorts_of_other_classes_are_not_pooled():
    cohort = cohort_of("multinomial")
    other = replace(cohort, name="other", outcome=replace(cohort.outcome, classes=("p", "q", "s")))
    with pytest.raises(AnalysisError, match="classes of other are p, q and s"):
        pool_cohorts([cohort, other], name="both")


def test_folds_that_predict_a_constant_do_not_rule_out_a_useful_panel():
    cohort = replace(on_noise("gaussian", 0), background=cohort_of("gaussian", is_adjusted=True).covariates)
    found = nested(cohort, AUTO, repeats=1).estimate
    value, low, high = found.metrics.with_interval("r2")
    assert low < value < 0.1 < 0.3 < high
    assert found.added_value.ci_low < found.added_value.gain < 0.1 < 0.2 < found.added_value.ci_high


@pytest.mark.parametrize(("method", "kind"), [("lasso", "classes"), ("lasso", "time"), ("auto", "time")])
def test_noise_gets_no_credit_for_an_outcome_that_follows_the_site(method, kind):
    found, sites = [], np.arange(80) % 2
    for seed in range(6):
        risk = 2.5 * sites + np.random.default_rng([seed, 1]).normal(size=80)
        outcome = TwoClasses(risk > 1.25) if kind == "classes" else TimeToEvent(np.exp(-risk), risk > -1, 1.0)
        cohort = replace(on_noise("cox", seed), outcome=outcome, batches=sites.astype(str))
        found.append(nested_statistic(cohort, Procedure(make_method(method, 5), Recipe(batches=True))))
    assert np.mean(found) < 0.56
