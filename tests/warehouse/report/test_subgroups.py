from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from panelhouse.analysis.metrics import numbers, several_classes, survival, two_classes
from panelhouse.analysis.metrics.results import NO_CALLS
from panelhouse.analysis.vocabulary import Protocol
from panelhouse.report.sections.subgroups import _measured
from tests.analysis.estimates.test_calibration_and_intervals import repeated


def outcomes(seed):
    both, random, names = repeated(seed, n=30), np.random.default_rng(seed), np.array(["a", "b", "c"])
    facts = {"training_mean": np.full(60, 50.0), "predicted_group": random.choice(["low", "high"], 60)}
    both = replace(both, details=both.details | facts)
    neither = replace(both, is_case=NO_CALLS, predicted_case=NO_CALLS, probability=None)
    calls = {"class_name": names[both.sample % 3], "predicted_group": random.choice(names, 60)}
    yield both, two_classes.without_confusion
    yield both, partial(survival.measure, horizon=5)
    yield neither, numbers.measure
    yield (
        replace(neither, score=random.normal(size=(60, 3)), details=calls),
        partial(several_classes.measure, classes=names),
    )


@pytest.mark.parametrize("protocol", [Protocol.NESTED, Protocol.TRANSFER])
@pytest.mark.parametrize("size", [1, 2, 3, 4, 6, 10])
def test_a_tiny_group_has_its_count_and_whatever_can_be_measured(protocol, size):
    for seed in range(5):
        for predictions, measure in outcomes(seed):
            line = _measured(predictions.among(predictions.sample < size), partial(measure, protocol=protocol))
            assert sum(map(int, line["counted"].split(" / "))) == size
            for name in ("auc", "c_index", "r2", "mae", "sensitivity", "hazard_ratio", "correlation"):
                assert line[name] is None or line[f"{name}_low"] - 1e-9 <= line[name] <= line[f"{name}_high"] + 1e-9
