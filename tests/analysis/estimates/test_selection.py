import numpy as np
import pytest

from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.selection import select
from panelhouse.analysis.methods import METHODS
from tests.analysis.cohorts import by, synthetic


def with_unusable_columns_first():
    cohort = synthetic(markers=3, effect=4.0, covariates=True)
    cohort.values[:, 0], cohort.values[:20, 1] = 1.0, np.nan
    return cohort


@pytest.mark.parametrize("name", METHODS)
def test_panels_are_columns_of_the_cohort(name):
    selection = select(with_unusable_columns_first(), by(name, max_size=2, forced=[7]))
    assert sorted(selection.panel) == [2, 7]
    assert selection.set_aside.tolist() == [0, 1]
    assert selection.set_aside_reasons[0] == "constant"
    if name in ("auto", "svmfs", "svmtfs"):
        assert selection.search.score == selection.search.path[1].score


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "boruta"}, "Choose from auto"),
        ({"max_size": 1, "forced": [4, 5]}, "too small"),
        ({"options": {"alpha": 2}}, "no option alpha"),
        ({"forced": [0]}, "f00000 is constant"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(AnalysisError, match=message):
        select(with_unusable_columns_first(), by(**settings))


def test_a_cohort_without_enough_samples_or_features_is_named():
    with pytest.raises(AnalysisError, match="has 2 and 2"):
        select(synthetic(4), by())
    with pytest.raises(AnalysisError, match="constant or has too many gaps"):
        select(with_unusable_columns_first().columns([0, 1]), by())


def test_units_do_not_matter_in_a_targeted_assay_of_over_a_hundred_markers():
    cohort = synthetic(80, 150, markers=3, effect=1.0)
    other_units = cohort.with_values(cohort.values * np.geomspace(0.01, 100, 150))
    assert list(select(other_units, by()).panel) == list(select(cohort, by()).panel)
