"""The test of gaps for each kind of locked model, on labs that lose their values below a limit."""

from dataclasses import replace

import numpy as np
import pytest

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.transfer import train_on, transfer
from panelhouse.analysis.locked.calibrating import calibrated
from panelhouse.analysis.locked.counts import training_gaps
from panelhouse.analysis.locked.gaps import shifting_gaps
from panelhouse.analysis.locked.locking import lock
from panelhouse.analysis.locked.notes import GapsShiftScores
from panelhouse.analysis.locked.records import Origin, References
from panelhouse.analysis.locked.scoring import score, score_each
from panelhouse.analysis.outcomes.number import Number
from panelhouse.analysis.outcomes.several_classes import SeveralClasses
from panelhouse.analysis.outcomes.time_to_event import TimeToEvent
from panelhouse.analysis.outcomes.two_classes import TwoClasses
from panelhouse.analysis.steps import Recipe
from panelhouse.analysis.vocabulary import Imputation

KINDS = ["two", "time", "number", "classes", "unequal classes"]


def draw_outcome(kind, generator, n):
    """An outcome, and what it adds to each of three markers."""
    risk = generator.normal(size=n)
    if kind == "number":
        return Number(np.round(2 * risk + generator.normal(size=n))), 0.7 * risk[:, None]
    if kind == "time":
        due, seen = generator.exponential(np.exp(-risk)), generator.uniform(0, 2, n)
        return TimeToEvent(np.minimum(due, seen), due <= seen, 1.0), 0.7 * risk[:, None]
    if kind.endswith("classes"):
        groups = np.resize([0, 1, 2] if kind == "classes" else [0, 0, 0, 1, 1, 2], n)
        return SeveralClasses(np.array(list("abc"))[groups], ("a", "b", "c")), 1.2 * np.eye(3)[groups]
    is_case = np.arange(n) % 2 == 0
    return TwoClasses(is_case), 1.2 * is_case[:, None]


def lab(kind, generator, n, lost):
    """The share `lost` of each marker's values is a gap: those that a noisy detector finds lowest."""
    outcome, effects = draw_outcome(kind, generator, n)
    values = 20 + effects + generator.normal(size=(n, 3))
    detected = values + generator.normal(0, 1.5, values.shape)
    values[detected < np.quantile(detected, lost)] = np.nan
    return Cohort("lab", np.arange(n).astype(str), np.array(["x", "y", "z"]), values, outcome)


def locked_on(train):
    is_case = train.outcome.columns().get("is_case", np.zeros(0, dtype=bool))
    origin = Origin(
        panel="p",
        cohorts=("lab",),
        case_labels=(),
        control_labels=(),
        n_cases=is_case.sum(),
        n_controls=(~is_case).sum(),
        n_features=3,
        largest=np.nanmax(train.values),
        seed=0,
        release="0",
        n_samples=len(train),
    )
    recipe = Recipe(impute=Imputation.LOW)
    return lock(train, np.arange(3), classifier="auto", recipe=recipe, genes={}, keys={}, origin=origin)


def calibrated_on(locked, references):
    record = References(
        source="lab.csv",
        source_checksum="",
        n_controls=(~references.is_case).sum(),
        n_cases=references.is_case.sum(),
        model="p.json",
        model_checksum="",
        release="0",
    )
    return calibrated(locked, references, references.is_case, record)


@pytest.mark.parametrize("kind", KINDS)
def test_many_more_gaps_are_found_and_the_usual_ones_are_not(kind):
    found = {0.1: [], 0.6: []}
    for seed in range(20):
        generator = np.random.default_rng(seed)
        locked = locked_on(lab(kind, generator, 90, 0.1))
        for lost, results in found.items():
            is_gap = np.isnan(lab(kind, generator, 60, lost).values)
            results.append(shifting_gaps(locked, is_gap).any())
    assert sum(found[0.1]) == 0
    assert sum(found[0.6]) >= 18


@pytest.mark.parametrize("kind", KINDS)
def test_gaps_that_shift_the_scores_withhold_calls_and_are_named_as_the_cause(kind):
    generator = np.random.default_rng(0)
    locked = locked_on(lab(kind, generator, 90, 0.1))
    scored = score(locked, lab(kind, generator, 60, 0.6))
    assert not scored.has_call.any()
    assert scored.notes == (GapsShiftScores(("x", "y", "z"), has_threshold=kind == "two"),)


@pytest.mark.parametrize("kind", ["time", "number"])
def test_the_gaps_of_each_group_are_recovered_from_the_file(kind):
    train = lab(kind, np.random.default_rng(1), 90, 0.2)
    train.values[:, 2] = np.nan_to_num(train.values[:, 2], nan=20.0)
    expected = [np.isnan(train.values[train.outcome.groups == group]).mean(axis=0) for group in (0, 1)]
    np.testing.assert_allclose(training_gaps(locked_on(train)).shares, expected)


def test_the_gaps_of_the_cases_and_of_the_controls_in_the_same_samples_are_found():
    train = lab("two", np.random.default_rng(4), 90, 0)
    values, is_lost = train.values.copy(), np.arange(90) < 60
    values[is_lost & train.is_case, 0] = np.nan
    values[is_lost & ~train.is_case, 1] = np.nan
    is_gap = np.outer(np.arange(90) < 58, [True, True, False])
    assert shifting_gaps(locked_on(replace(train, values=values)), is_gap).tolist() == [True, True, False]


def rates_after_calibrating(lost, n_labs):
    """The mean sensitivity and specificity of the frozen models, and of those calibrated on ten controls."""
    rates = []
    for seed in range(n_labs):
        generator = np.random.default_rng(seed)
        locked, new = locked_on(lab("two", generator, 90, 0.1)), lab("two", generator, 400, lost)
        controls = lab("two", generator, 200, lost).rows(np.arange(1, 20, 2))
        if np.isnan(controls.values).all(axis=0).any():
            continue
        for scored in (score_each(each, new) for each in (locked, calibrated_on(locked, controls))):
            is_right = scored.predicted_case == new.is_case
            rates += [is_right[scored.has_call & group].mean() for group in (new.is_case, ~new.is_case)]
    return np.reshape(rates, (-1, 2, 2)).mean(axis=0)


def test_calibrating_wins_back_cases_in_a_lab_that_detects_less():
    frozen, own = rates_after_calibrating(0.5, 20)
    assert own[0] > frozen[0] + 0.12
    assert own.mean() > frozen.mean() + 0.04


def test_a_fill_moves_by_the_share_of_the_gaps_that_are_new():
    train = lab("two", np.random.default_rng(5), 100, 0)
    train.values[:10] = np.nan
    references = lab("two", np.random.default_rng(6), 4000, 0)
    references.values[:1600, 0] = np.nan
    references.values[:400, 1] = np.nan
    locked = locked_on(train)
    before, after = locked.steps[-1].fills, calibrated_on(locked, references).steps[-1].fills
    assert after[0] == pytest.approx(before[0] / 4 + 3 / 4 * np.nanmean(train.values[~train.is_case, 0]), abs=0.005)
    np.testing.assert_allclose(after[1:], before[1:])


def test_a_transfer_with_references_scores_as_the_calibrated_model_does():
    generator = np.random.default_rng(7)
    train, new = lab("two", generator, 90, 0.1), lab("two", generator, 80, 0.4)
    locked, references = locked_on(train), new.rows(np.arange(20))
    own = calibrated_on(locked, references)
    assert (own.steps[-1].fills > locked.steps[-1].fills).any()
    trained = train_on(train, np.arange(3), classifier="auto", recipe=Recipe(impute=Imputation.LOW))
    aligned = transfer(trained, new, reference_samples=references.sample_ids.tolist()).aligned
    np.testing.assert_allclose(aligned.predictions.score, own.model.predict(new.rows(np.arange(20, 80))).score)


@pytest.mark.parametrize("seed", range(10))
def test_a_number_with_many_ties_raises_no_alarm_for_either_of_its_own_groups(seed):
    train = lab("number", np.random.default_rng(seed), 200, 0.2)
    train = replace(train, outcome=Number(np.maximum(train.outcome.outcome_value - 1, 0)))
    locked, groups = locked_on(train), train.outcome.groups
    assert (groups == 0).mean() < 0.4
    for group in (0, 1):
        assert not shifting_gaps(locked, np.isnan(train.values[groups == group])).any()
    true_shares = np.isnan(train.values[groups == 0]).mean(axis=0)
    assert (training_gaps(locked).shares.min(axis=0) <= true_shares + 1e-12).all()
