"""Against a real scheduler and real workers, started here on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

from panelhouse.analysis import progress
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.nested import nested
from panelhouse.analysis.estimates.permutation import permutation_test
from panelhouse.analysis.estimates.refit import refit
from panelhouse.analysis.splits import stratified_folds
from panelhouse.analysis.steps import Recipe
from panelhouse.analysis.tasks import run_tasks, running_on, task_slots
from panelhouse.analysis.vocabulary import Imputation, Normalisation
from tests.analysis.cohorts import by, synthetic
from tests.analysis.frozen_outcomes import cohort_of
from tests.analysis.steps.test_normalise import intensities

distributed = pytest.importorskip("distributed")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(*arguments):
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
    # Dask would otherwise spend half a minute trying to reach the killed worker.
    env = {**os.environ, "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s"}
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def worker(address):
    return dask("worker", address, "--nthreads", "1", "--no-nanny")


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("the cluster did not start")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    file = tmp_path_factory.mktemp("dask") / "scheduler.json"
    with dask("scheduler", "--port", "0", "--scheduler-file", str(file)):
        wait_until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        yield json.loads(file.read_text())["address"]


def test_a_scheduler_without_workers_is_named(address, monkeypatch):
    monkeypatch.setattr("panelhouse.analysis.cluster.WORKER_WAIT_SECONDS", 0.2)
    with pytest.raises(AnalysisError, match="has no workers"), running_on(scheduler=address):
        pass


def test_the_default_selection_and_refits_of_each_outcome_equal_local_ones(address):
    two = intensities(80, 300, covariates=True)
    two.values[::7, ::5] = np.nan
    others = [replace(two, outcome=cohort_of(family).outcome) for family in ("cox", "gaussian", "multinomial")]
    procedure = by(recipe=Recipe(normalise=Normalisation.MEDIAN, impute=Imputation.AUTO))

    def answers(cohort):
        found, folds = nested(cohort, procedure, repeats=1), stratified_folds(cohort, folds=5, repeats=3)
        again = refit(cohort, [0, 5], folds, classifier="auto", recipe=procedure.recipe)
        return np.r_[found.estimate.predictions.score.ravel(), found.sizes.value, again.predictions.score.ravel()]

    with running_on(threads=1):
        local = [answers(cohort) for cohort in (two, *others)]
    with worker(address), running_on(scheduler=address):
        for cohort, expected in zip((two, *others), local, strict=True):
            np.testing.assert_array_equal(answers(cohort), expected)


def test_results_equal_local_ones_even_if_a_worker_is_killed(address, monkeypatch):
    monkeypatch.setattr("panelhouse.analysis.cluster.WORKER_WAIT_SECONDS", 120)
    cohort, method = synthetic(40, 200, effect=1.0, covariates=True), by("svmtfs", max_size=2)
    local = permutation_test(cohort, method, permutations=19)
    sent, scatter = [], distributed.Client.scatter
    monkeypatch.setattr(
        distributed.Client,
        "scatter",
        lambda self, data, **how: sent.append(data) or scatter(self, data, **how),
    )
    with worker(address) as first, worker(address) as second, running_on(scheduler=address):
        wait_until(lambda: task_slots() == 2)
        pids = run_tasks(lambda *_: time.sleep(0.02) or os.getpid(), None, range(8), stage="s")
        assert os.getpid() not in pids

        def kill_midway(stage, done, total):
            if stage == "Permutations" and done == 2:
                first.kill()

        with progress.listening(kill_midway):
            remote = permutation_test(cohort, method, permutations=19)
        assert first.wait(10) != 0
        np.testing.assert_array_equal(remote.null, local.null)
        assert remote.p_value == local.p_value
        assert len(sent) == 1

        def refuse(_, item):
            raise AnalysisError("a task's own message")

        with pytest.raises(AnalysisError, match="own message"):
            run_tasks(refuse, None, range(2), stage="s")

        monkeypatch.setattr("panelhouse.analysis.cluster.WORKER_WAIT_SECONDS", 0.5)
        with (
            progress.listening(lambda stage, done, total: done and second.kill()),
            pytest.raises(AnalysisError, match="has no workers"),
        ):
            run_tasks(lambda *_: time.sleep(0.2), cohort, range(50), stage="s")


def test_an_address_where_nothing_answers_is_named(monkeypatch):
    monkeypatch.setattr("panelhouse.analysis.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with (
            pytest.raises(AnalysisError, match="No Dask scheduler answers"),
            running_on(scheduler=f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"),
        ):
            pass


def test_missing_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "panelhouse.analysis.cluster", raising=False)
    with pytest.raises(AnalysisError, match=r"panelhouse\[cluster\]"), running_on(scheduler="unused"):
        pass
