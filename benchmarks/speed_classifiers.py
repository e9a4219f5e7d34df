"""The paper's classifiers and random signatures beside Weka, each side fitting one model at a time."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.harness import SHARED, Comparison, timed
from benchmarks.weka import Job, jobs_for, run_weka
from benchmarks.weka_agreement import WEKA_NAMES
from tests.analysis.classifiers.ray import SIGNATURES, random_signature_jobs, ray_problem
from tests.analysis.classifiers.synthetic import synthetic_problem

NOTE = "one thread; Weka without JVM start or file reading, ours without imports or compilation"


def compare(work: str, jobs: Sequence[Job], least_agreement: float) -> Comparison:
    """Classifiers with a random part draw other numbers than Weka's, so agreement cannot be complete."""
    for job in {job.name: job for job in jobs}.values():
        job.ours()
    seconds, ours = timed(lambda: [job.ours() for job in jobs])
    peer_seconds, theirs = run_weka(jobs)
    same = np.mean((np.concatenate(ours) >= 0.5) == (np.concatenate(theirs) >= 0.5))
    note = f"{same:.1%} of predictions equal; {NOTE}"
    return Comparison(work, seconds, "Weka", sum(peer_seconds), 2, bool(same >= least_agreement), note=note)


def measure() -> Iterator[Comparison]:
    signatures = [ray_problem(SHARED, size) for size in SIGNATURES]
    yield compare(
        "Weka's 23 classifiers x 4 signatures, ten seeds where seeded",
        [job for problem in signatures for name in WEKA_NAMES for job in jobs_for(problem, name)],
        0.9,
    )
    large = synthetic_problem(n_train=1000, n_test=500, n_features=20)
    yield compare("Weka's 23 classifiers, synthetic 1,000 x 20", [Job(large, name) for name in WEKA_NAMES], 0.9)
    yield compare(
        "Random signatures of 18 and 6: 20 x 10 seeds x 150 trees",
        random_signature_jobs(SHARED, 18) + random_signature_jobs(SHARED, 6),
        0.9,
    )
