"""New samples whose gaps, once filled, shift their scores."""

import numpy as np
import pytest

from panelhouse import Warehouse
from tests.warehouse.synthetic import LABELS, cohort_frame, rows

MARKERS = ["APOE", "CLU"]


def with_gaps(seed, share):
    frame = cohort_frame(seed, prefix=f"g{seed}_")
    is_gap = np.random.default_rng(seed).random(len(frame)) < share
    return frame.assign(APOE=frame.APOE.mask(is_gap))


@pytest.fixture(scope="module")
def filling_low(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("gaps") / "gaps.duckdb", quiet=True)
    for name, frame in {"home": with_gaps(1, 0.1), "away": with_gaps(2, 0.6)}.items():
        warehouse.load_table(frame, name=name)
        warehouse.define(name, **LABELS, impute="low", adjust=False)
    warehouse.panel_add("pair", MARKERS, cohort="home")
    warehouse.export("pair", output=warehouse.path.with_name("pair.json"))
    return warehouse


def test_many_more_gaps_withhold_the_calls_where_a_transfer_is_marked(filling_low):
    transfer, *_ = filling_low.validate("pair", on="away", protocols="transfer").estimates
    predictions = filling_low.predict(filling_low.path.with_name("pair.json"), with_gaps(2, 0.6))
    assert transfer.is_uncalibrated
    assert predictions.frame.score.notna().all()
    assert predictions.frame.predicted_case.isna().all()
    [message] = predictions.messages
    assert message.startswith("The share of gaps differs from training (APOE)")
    query = "select bool_or(is_uncalibrated) from model_scores where cohort = 'away'"
    assert rows(filling_low, query) == [(True,)]


@pytest.mark.parametrize("frame", [with_gaps(3, 0.1), with_gaps(3, 0), with_gaps(3, 0.6)[:3]])
def test_the_usual_gaps_or_those_of_a_few_samples_leave_the_calls(filling_low, frame):
    predictions = filling_low.predict(filling_low.path.with_name("pair.json"), frame)
    assert predictions.frame.predicted_case.notna().all()
