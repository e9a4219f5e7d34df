"""Discretisation beside Weka, the feature set problem beside plain HiGHS, the audit."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse
from scipy.optimize import LinearConstraint, milp

from benchmarks.auto_data import read_tasks
from benchmarks.harness import Comparison, timed
from benchmarks.weka import write_arff
from panelhouse.analysis.abk.selector import AlphaBetaKSelector
from panelhouse.analysis.abk.solution import Solution
from panelhouse.analysis.audit import audit, match_within
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.discretise import cut_points
from panelhouse.analysis.steps.base import UNCORRECTED
from panelhouse.analysis.steps.pipeline import fit_pipeline
from tests.analysis.cohorts import synthetic

_PEER_SECONDS = 15


def weka_cut_points(cohorts: list[Cohort]) -> list[tuple[float, list[list[float]]]]:
    """For each cohort, Weka's seconds and each feature's cut points. One JVM runs all."""
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.arff") for number in range(len(cohorts))]
        for path, cohort in zip(paths, cohorts, strict=True):
            write_arff(path, cohort.values, cohort.is_case)
            path.write_text(path.read_text().replace("nan,", "?,"))
        jar = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
        command = ["java", "-cp", jar, Path(__file__).with_name("WekaDiscretise.java"), *paths]
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [(answer[0], answer[1:]) for answer in map(json.loads, output.splitlines())]


def every_pair_at_once(cohort: Cohort, solution: Solution) -> list[int]:
    """k, beta and cover from HiGHS given the whole matrix of pairs, as far as it gets in its time."""
    kept = cohort.rows(np.setdiff1d(np.arange(len(cohort.is_case)), solution.conflicts))
    bins = np.array([np.searchsorted(cuts, kept.values[:, at]) for at, cuts in solution.cut_points.items()]).T
    first, second = np.triu_indices(len(bins), 1)
    within = kept.is_case[first] == kept.is_case[second]
    covers = (bins[first] == bins[second]) == within[:, None]
    ones, no_beta = np.ones(covers.shape[1]), 0
    constraints = [LinearConstraint(sparse.csr_array(np.c_[covers, -1.0 * within]), solution.alpha * ~within)]
    reached: list[int] = []
    for cost in (np.r_[ones, no_beta], np.r_[0 * ones, -1], np.r_[-covers.sum(axis=0), no_beta]):
        options = {"time_limit": _PEER_SECONDS, "mip_rel_gap": 0}
        result = milp(cost, integrality=1, bounds=(0, np.r_[ones, np.inf]), constraints=constraints, options=options)
        if not result.success:
            break
        reached.append(abs(round(result.fun)))
        constraints.append(LinearConstraint(cost, ub=round(result.fun)))
    return reached


def _real_cohorts() -> dict[str, Cohort]:
    cohorts = {}
    for task in read_tasks():
        name = task.cohort.name.split()[0].rstrip(",")
        if name in ("Ray", "Bader", "GSE55457") and name not in cohorts:
            cohort = task.cohort if name == "Bader" else task.cohort.rows(~task.is_test)
            values = fit_pipeline(cohort, recipe=UNCORRECTED)[1].values
            cohorts[name] = Cohort(name, cohort.sample_ids, cohort.feature_ids, values, cohort.outcome)
        if len(cohorts) == 3:
            break
    return cohorts


def _size(cohort: Cohort) -> str:
    return f"{cohort.name}, {len(cohort.is_case):,} x {len(cohort.feature_ids):,}"


def _discretise(cohort: Cohort, peer_seconds: float, theirs: list[list[float]]) -> Comparison:
    seconds, ours = timed(lambda: cut_points(cohort.values, cohort.is_case), repeats=3)
    differing = sum(len(a) != len(b) or not np.allclose(a, b) for a, b in zip(ours, theirs, strict=True))
    note = f"{differing} features differ"
    return Comparison(f"Fayyad-Irani, {_size(cohort)}", seconds, "Weka", peer_seconds, 2, not differing, note=note)


def _select(cohort: Cohort) -> Comparison:
    selector = AlphaBetaKSelector(max_optima=1)
    seconds, solution = timed(lambda: selector.fit(cohort.values, cohort.is_case).solution_, repeats=2)
    peer_seconds, reached = timed(lambda: every_pair_at_once(cohort, solution))
    agrees = reached == [solution.k, solution.beta, solution.cover][: len(reached)] if reached else None
    note = solution.summary + ("" if len(reached) == 3 else f"; the peer was stopped after {len(reached)} of 3 stages")
    work = f"(alpha, beta)-k selection, {_size(cohort)}"
    return Comparison(work, seconds, "HiGHS on every pair", peer_seconds, 2, agrees, note=note)


def measure() -> Iterator[Comparison]:
    real, wide = _real_cohorts(), synthetic(90, 20_000, markers=200, effect=0.8)
    cohorts = [wide, *real.values()]
    for cohort, answer in zip(cohorts, weka_cut_points(cohorts), strict=True):
        yield _discretise(cohort, *answer)
    yield from map(_select, real.values())
    yield Comparison(f"Audit, {_size(wide)}", timed(lambda: audit(wide), repeats=2)[0])
    large = synthetic(2000, 20_000)
    yield Comparison(f"Search for shared samples, {_size(large)}", timed(lambda: match_within(large))[0])


if __name__ == "__main__":
    for comparison in measure():
        print(comparison, flush=True)
