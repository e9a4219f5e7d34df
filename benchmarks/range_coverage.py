"""How often the range of `next_cohort` holds a new cohort's true AUC: `python -m benchmarks.range_coverage`."""

from itertools import product

import numpy as np
from scipy.special import ndtr

from panelhouse.analysis.estimates.next_cohort import outlook
from panelhouse.analysis.metrics.intervals import auc_score_interval

PER_CLASS = 30


def coverage(n_cohorts: int, effect: float, spread: float, runs: int) -> float:
    """Synthetic scores are normal. The classes differ by `effect`, which varies between cohorts by `spread`."""
    rng, held = np.random.default_rng(0), []
    for _ in range(runs):
        *known, new = rng.normal(effect, spread, n_cohorts + 1)
        aucs = [(rng.normal(each, 1, (PER_CLASS, 1)) > rng.normal(0, 1, PER_CLASS)).mean() for each in known]
        found = outlook(np.array([[auc, *auc_score_interval(auc, PER_CLASS, PER_CLASS, 1.0)] for auc in aucs]))
        held.append(found.low <= ndtr(new / 2**0.5) <= found.high)
    return float(np.mean(held))


if __name__ == "__main__":
    for spread in (0.0, 0.3, 0.6):
        shares = [coverage(*setting, spread, runs=300) for setting in product((2, 3, 6), (0.0, 1.0, 2.0))]
        print(f"Spread {spread}: {min(shares):.0%} to {max(shares):.0%}")
