import pytest

from panelhouse.analysis.estimates.notes import Gain, NestedResult
from panelhouse.analysis.vocabulary import Metric
from panelhouse.results.stored import StoredEstimate, StoredMetric
from panelhouse.telling.estimates import table_of
from panelhouse.wording import word


@pytest.mark.parametrize(("alone", "is_said"), [(-0.04, False), (0.3, True)])
def test_a_panel_at_chance_is_said_to_add_only_if_both_together_beat_chance(alone, is_said):
    gain = Gain(("age",), Metric.R2, alone, (0.11, 0.01, 0.54), 0.04)
    said = word(NestedResult(Metric.R2, (0.09, -0.04, 0.51), False, float("nan"), gain, None, None))
    assert "not shown to be better than chance" in said
    assert ("The panel adds" in said) == is_said


def test_a_small_error_keeps_its_digits():
    metrics = {"r2": StoredMetric(0.3, 0.1, 0.5), "mae": StoredMetric(0.00321, 0.0017, 0.005)}
    estimate = StoredEstimate(1, "p", "c", "c", None, "nested", "auto", True, None, False, False, False, False, metrics)
    assert table_of([estimate]).rows == [("nested", "0.30 (0.10-0.50)", "0.00321 (0.0017-0.005)")]
