"""The agreement with Weka in docs/accuracy.md: `python -m benchmarks.weka_agreement`. Needs Weka and the real data."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
from sklearn.feature_selection import f_classif

from benchmarks.harness import SHARED
from benchmarks.weka import CLASSES, Job, Problem, carrying_ranges, jobs_for, run_weka
from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.classifiers.catalogue import PAPER_CLASSIFIERS, is_seeded
from tests.analysis.classifiers.ray import N_AD_TEST, PAPER_ERRORS, SIGNATURES, random_signature_jobs, ray_problem

WEKA_NAMES = [name for name in PAPER_CLASSIFIERS if name in CLASSES]


def task_problem(task: str, size: int) -> Problem:
    """A task's own split, or else alternate samples, on the log2 features with the best F test in training."""
    table = pd.read_csv(SHARED / "data" / "tasks" / f"{task}.csv.gz")
    is_case = (table["class"] == "case").to_numpy()
    is_train = (table["split"] == "train" if table["split"].notna().all() else table.index % 2 == 0).astype(bool)
    values = table.iloc[:, 4:].dropna(axis=1).to_numpy(dtype=float)
    values = np.log2(values[:, (values > 0).all(axis=0)])
    values = values[:, np.ptp(values[is_train], axis=0) > 0]
    values = values[:, np.sort(np.argsort(-f_classif(values[is_train], is_case[is_train])[0])[:size])]
    return Problem(values[is_train], is_case[is_train], values[~is_train], is_case[~is_train])


def mistakes(jobs: Sequence[Job], answers: Sequence[Floats]) -> np.ndarray:
    """Jobs by test samples, true where wrong."""
    return np.array([(p >= 0.5) != job.problem.test_is_case for job, p in zip(jobs, answers, strict=True)])


def agreement(problems: Sequence[Problem]) -> dict[str, str]:
    """Ours with Weka and, in brackets, Weka with itself; both over all pairs of seeds or row orders."""
    jobs = [job for name in WEKA_NAMES for problem in problems for job in jobs_for(problem, name)]
    weka = dict(zip(jobs, run_weka(jobs)[1], strict=True))
    cells, carried = {}, []
    for name in WEKA_NAMES:
        runs = list(zip(*(jobs_for(problem, name) for problem in problems), strict=True))
        ours = [np.concatenate([job.ours() for job in run]) >= 0.5 for run in runs]
        theirs = [np.concatenate([weka[job] for job in run]) >= 0.5 for run in runs]
        cells[name] = f"{100 * np.mean([a == b for a, b in product(ours, theirs)]):.1f}"
        if is_seeded(name):
            cells[name] += f" ({100 * np.mean([a == b for a, b in combinations(theirs, 2)]):.1f})"
    for job in [job for job in jobs if job.name in ("IB1", "IBk", "LWL")]:
        carried.append((carrying_ranges(job.name, job.problem) >= 0.5) == (weka[job] >= 0.5))
    return cells | {"IB1, IBk, LWL made to carry ranges": f"{100 * np.concatenate(carried).mean():.1f}"}


def print_agreement() -> None:
    data = {
        "Ray": [ray_problem(SHARED, size) for size in SIGNATURES],
        "Lung": [task_problem("lung_plasma_metabolites", size) for size in (18, 10, 5)],
        "CancerSEEK": [task_problem("cancerseek_plasma_proteins", 8)],
    }
    print(pd.DataFrame({name: agreement(problems) for name, problems in data.items()}).to_csv(sep="|"))
    forwards = [Job(problem, "IB1") for problem in data["Ray"]]
    backwards = [Job(replace(job.problem, test=job.problem.test[::-1]), "IB1") for job in forwards]
    same = np.array(run_weka(forwards)[1]) == np.array(run_weka(backwards)[1])[:, ::-1]
    print(f"Weka's IB1 with itself on Ray's test samples in reverse order: {same.mean():.1%}")
    for label, problems in data.items():
        mirrored = [replace(problem, train=-problem.train, test=-problem.test) for problem in problems]
        answers = run_weka([Job(problem, "NBTree") for problem in problems + mirrored])[1]
        plain, negated = np.concatenate(answers).reshape(2, -1) >= 0.5
        print(f"Weka's NBTree with itself on negated values, {label}: {np.mean(plain == negated):.1%}")


def print_signature_errors() -> None:
    for size, paper in PAPER_ERRORS.items():
        runs = (jobs_for(ray_problem(SHARED, size), name) for name in PAPER_CLASSIFIERS)
        rates = np.mean([mistakes(jobs, [job.ours() for job in jobs]).mean(axis=0) for jobs in runs], axis=0)
        print(f"{size} proteins: {rates[:N_AD_TEST].sum():.2f} / {rates[N_AD_TEST:].sum():.2f}; paper {paper}")


def print_random_signatures() -> None:
    for size in (18, 6):
        jobs, many = random_signature_jobs(SHARED, size), random_signature_jobs(SHARED, size, 1000, 1)
        for label, answers in (("ours", [job.ours() for job in jobs]), ("Weka", run_weka(jobs)[1])):
            errors = mistakes(jobs, answers).sum(axis=1).reshape(20, -1).mean(axis=1)
            print(f"20 random signatures of {size}, {label}: {errors.mean():.1f}, SD {errors.std(ddof=1):.1f}")
        errors = mistakes(many, [job.ours() for job in many]).sum(axis=1)
        print(f"1,000 random signatures of {size}, ours: {errors.mean():.1f}, SD {errors.std(ddof=1):.1f}")


if __name__ == "__main__":
    print_signature_errors()
    print_agreement()
    print_random_signatures()
