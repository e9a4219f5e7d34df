"""Freeze Weka's cut points on a synthetic cohort: `python -m tests.analysis.oracle.freeze_features`."""

import json
from pathlib import Path

import numpy as np

from tests.analysis.cohorts import synthetic

FROZEN = Path(__file__).with_name("synthetic_feature_results.json")


def awkward_cohort():
    """Unequal spreads, shifts, bands, tied values and gaps."""
    cohort, rng = synthetic(70, 90, markers=30, effect=1.2, share=0.4, seed=3), np.random.default_rng(4)
    values = cohort.values
    values[cohort.is_case, 20:50] *= 5
    values *= rng.lognormal(0, 0.5, 90)
    values[:, ::3] = values[:, ::3].round()
    values[:, ::4][rng.random(values[:, ::4].shape) < 0.15] = np.nan
    return cohort


if __name__ == "__main__":
    from benchmarks.speed_abk import weka_cut_points

    cohort = awkward_cohort()
    results = {"weka_cuts": weka_cut_points([cohort])[0][1]}
    FROZEN.write_text(json.dumps(results) + "\n")
