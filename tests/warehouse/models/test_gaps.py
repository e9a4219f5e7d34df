"""New samples whose gaps, once filled, shift their scores."""

import numpy as np
import pytest

from panelhouse import Warehouse
from panelhouse.models.files import read_model
from tests.warehouse.commands.test_outcomes import DEFINITIONS, synthetic
from tests.warehouse.models.test_score_samples import IN_SQL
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


def scored_in_sql(warehouse, panel, file):
    with warehouse.reading() as connection:
        return connection.execute(IN_SQL, [str(file), panel, "auto"]).df().set_index("sample_id").sort_index()


def test_sql_withholds_the_calls_that_predict_does(filling_low, tmp_path):
    file, withheld = tmp_path / "new.csv", []
    for share, size in [(0, 54), (0.1, 54), (0.3, 54), (0.6, 54), (0.6, 3), (0.8, 12)]:
        frame = with_gaps(4, share)[:size]
        frame.loc[0, MARKERS] = np.nan  # a sample without a score does not count
        frame.to_csv(file, index=False)
        expected = filling_low.predict(filling_low.path.with_name("pair.json"), file).frame
        found = scored_in_sql(filling_low, "pair", file)
        answers = ["score", "probability", "predicted_case"]
        np.testing.assert_allclose(found[answers].astype(float), expected[answers].astype(float), atol=1e-9)
        withheld.append(found.is_uncalibrated.all())
    assert withheld == [False, False, False, True, False, True]


def test_a_file_calibrated_to_a_lab_with_many_gaps_gives_its_calls(filling_low, tmp_path):
    def brighter(seed, share):
        frame = with_gaps(seed, share)
        return frame.assign(**frame[MARKERS] * 3)

    original, own = filling_low.path.with_name("pair.json"), tmp_path / "lab.json"
    filling_low.calibrate(original, brighter(5, 0.6), controls="diagnosis=healthy", output=own)
    predictions = filling_low.predict(own, brighter(2, 0.6))
    assert predictions.frame.predicted_case.notna().all()
    assert predictions.model.steps[-1].fills[0] > read_model(original).steps[-1].fills[0]


@pytest.mark.parametrize("kind", DEFINITIONS)
def test_other_outcomes_are_marked_on_every_route(tmp_path, kind):
    warehouse, file = Warehouse(tmp_path / "outcomes.duckdb", quiet=True), tmp_path / "new.csv"
    frame = synthetic().rename(columns={"id": "sample_id"})
    chance = np.random.default_rng(0).random(len(frame))
    labs = {"home": frame.assign(m0=frame.m0.mask(chance < 0.1)), "away": frame.assign(m0=frame.m0.mask(chance > 0.3))}
    for name, lab in labs.items():
        warehouse.load_table(lab, name=name, markers=["m?"])
        warehouse.define(name, **DEFINITIONS[kind], impute="low", adjust=False)
    warehouse.panel_add("pair", ["m0", "m1"], cohort="home")
    for name, lab in labs.items():
        is_shifted = name == "away"
        lab[["sample_id", "m0", "m1"]].to_csv(file, index=False)
        predictions = warehouse.predict("pair", file)
        assert ("uncalibrated: gaps shift the scores" in str(predictions)) == is_shifted
        assert "levels" not in " ".join(predictions.messages)
        query = "select distinct is_uncalibrated from model_scores where cohort = ?"
        assert rows(warehouse, query, name) == [(is_shifted,)]
        assert set(scored_in_sql(warehouse, "pair", file).is_uncalibrated) == {is_shifted}
