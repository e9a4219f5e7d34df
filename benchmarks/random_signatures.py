"""The errors to expect from a random signature on Ray's AD test set, by our forest and by Weka's.

From the project's root: python -m benchmarks.random_signatures
"""

import numpy as np
import pandas as pd

from benchmarks.harness import SHARED
from benchmarks.weka import Job, Problem, run_weka

SIGNATURES = 300


def main() -> None:
    tables = [pd.read_csv(SHARED / "data" / "ray2007" / f"{name}.csv") for name in ("train", "test_ad")]
    train, test = (table.drop(columns=["sample_id", "class"]).to_numpy() for table in tables)
    is_case, test_is_case = (table["class"].eq("AD").to_numpy() for table in tables)
    random = np.random.default_rng(0)
    for size in (18, 6):
        drawn = [random.choice(train.shape[1], size, replace=False) for _ in range(SIGNATURES)]
        jobs = [
            Job(Problem(train[:, columns], is_case, test[:, columns], test_is_case), "RandomForest", seed, 150)
            for seed, columns in enumerate(drawn, 1)
        ]
        for name, probabilities in (("panelhouse", [job.ours() for job in jobs]), ("Weka", run_weka(jobs)[1])):
            errors = ((np.array(probabilities) >= 0.5) != test_is_case).sum(axis=1)
            print(f"{SIGNATURES} signatures of {size}, {name}: mean {errors.mean():.1f}, SD {errors.std(ddof=1):.1f}")


if __name__ == "__main__":
    main()
