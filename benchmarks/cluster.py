"""What a task costs, what Dask adds to it, and what 100 workers would give. Synthetic data.

python -m benchmarks.cluster
"""

import time
from dataclasses import replace
from math import ceil

import numpy as np
from distributed import LocalCluster

from benchmarks.harness import timed
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.nested import nested_statistic
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.tasks import run_tasks, running_on
from tests.analysis.cohorts import by, synthetic

WORKERS = 100
BYTES_PER_SECOND = 125e6


def nothing(cohort: Cohort, item: int) -> int:
    return item


def main() -> None:
    cohort = synthetic(90, 9486, markers=5, effect=1.2, covariates=True)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        running_on(scheduler=cluster.scheduler_address),
    ):
        run_tasks(nothing, cohort, range(10), stage="warm")
        overhead = timed(lambda: run_tasks(nothing, cohort, range(500), stage="empty"), repeats=3)[0] / 500
    print(f"Overhead: {1000 * overhead:.1f} ms a task")
    for name in ("auto", "svmfs"):
        for features in (2000, 9486):
            part, procedure = cohort.columns(range(features)), by(name)
            shuffled = replace(part, outcome=TwoClasses(np.random.default_rng(0).permutation(part.is_case)))
            with running_on(threads=1):
                nested_statistic(part.columns(range(20)), procedure)
                start = time.process_time()
                nested_statistic(shuffled, procedure)
                cost = time.process_time() - start
            sending = WORKERS * part.values.nbytes / BYTES_PER_SECOND
            for tasks in (200, 10_000):
                # The observed statistic's five folds come first, side by side.
                projected = sending + cost / 5 + ceil(tasks / WORKERS) * cost + tasks * overhead
                print(
                    f"{name}, 90 x {features}: {cost:.2f} s a permutation; {tasks} take "
                    f"{(tasks + 1) * cost:.0f} s on one thread and {projected:.0f} s on {WORKERS} workers"
                )


if __name__ == "__main__":
    main()
