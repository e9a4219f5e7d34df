"""What the label follows marks the estimate, though nobody declared it."""

from dataclasses import replace

import numpy as np
import pytest

from panelhouse.analysis.audit import audit
from panelhouse.analysis.audit.technical import with_technical_facts
from panelhouse.analysis.cohort import pool_cohorts
from panelhouse.analysis.estimates.confounding import confounding
from panelhouse.analysis.estimates.nested import nested
from panelhouse.analysis.vocabulary import Scale
from panelhouse.wording import word
from tests.analysis.cohorts import by, synthetic


def plates(cohort, share):
    """This share of the cases is on plate A, and of the controls on B."""
    place = np.where(cohort.is_case, cohort.is_case.cumsum(), (~cohort.is_case).cumsum())
    return np.where(cohort.is_case == (place <= share * len(cohort) / 2), "A", "B")


def spoiled(fact):
    cohort, rng = synthetic(60, 100, markers=0), np.random.default_rng(1)
    is_case = cohort.is_case[:, None]
    if fact == "sample level":
        cohort = cohort.with_values(cohort.values + 0.5 * is_case)
    if fact == "missingness":
        cohort.values[rng.random((60, 100)) < 0.02 + 0.1 * is_case] = np.nan
    if fact == "library size":
        cohort = replace(cohort, scale=Scale.COUNTS, library_sizes=rng.lognormal(15, 0.2, 60) * (1 + cohort.is_case))
    return cohort, {"plate": plates(cohort, 0.9 if fact == "plate" else 0.5)}


@pytest.mark.parametrize("fact", ["plate", "sample level", "library size", "missingness"])
def test_each_is_found_and_marks_the_cohort_alone_or_pooled(fact):
    cohort, attributes = spoiled(fact)
    assert [each.subject for each in audit(cohort, candidates=attributes).findings if each.kind == "confounding"] == [
        fact
    ]
    cohort = with_technical_facts(cohort, attributes)
    assert word(confounding(cohort)).startswith(f"synthetic cannot separate the disease from {fact},")
    pooled = pool_cohorts([cohort, synthetic(60, 100, name="clean", seed=2)], name="both")
    assert confounding(pooled).covariates == (fact,)


@pytest.mark.parametrize("seed", range(10))
def test_true_markers_are_no_level_and_one_that_is_off_in_controls_no_missingness(seed):
    cohort = synthetic(100, 24, markers=5, seed=seed)
    cohort.values[~cohort.is_case, 0] = np.nan
    assert confounding(with_technical_facts(cohort, {"plate": plates(cohort, 0.5)})) is None


@pytest.mark.parametrize(("markers", "is_marked"), [(0, True), (3, False)])
def test_a_moderate_imbalance_marks_only_an_estimate_that_it_can_account_for(markers, is_marked):
    cohort = synthetic(200, 15, markers=markers)
    plate = plates(cohort, 0.72)
    cohort.values[:, -3:] += 4 * (plate == "A")[:, None]
    result = nested(with_technical_facts(cohort, {"plate": plate}), by()).result
    assert result.beats_chance
    assert (result.confounded is not None) == is_marked
