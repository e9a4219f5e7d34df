"""Each command is made endless at one place, so a test can only end if Ctrl-C works there."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from tests.warehouse.durability.holders import holder
from tests.warehouse.synthetic import LABELS, rows

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")

ENDLESS_QUERY = "select sum(hash(range)) from range(1000000000000000)"
SCRIPT = """
import panelhouse.cli
from panelhouse.analysis.tasks import run_tasks
{set_up}

def endless(*arguments, **options):
    print("Waiting for Ctrl-C", flush=True)
    {work}

import {module}
{module}.{function} = endless
panelhouse.cli.main()
"""
KERNEL = """
import numba
@numba.njit("float64(float64)", nogil=True)
def spin(x):
    while x < 2:
        x = 3.9 * x * (1 - x)
    return x
"""
MARKET_SPLIT = """
import numpy as np
from scipy.optimize import milp
weights = np.random.default_rng(0).integers(100, size=(8, 70))
halves = (weights, *[weights.sum(axis=1) // 2] * 2)
"""
SELECT = {"module": "panelhouse.commands.selection", "function": "training_set"}
STORE = {"module": "panelhouse.inputs.cohorts", "function": "summarise"}
DBT = {"module": "panelhouse.marts.model_limits", "function": "model_limits"}
SELECTING = ["select", "first", "--name", "p", "--threads", "2"]
DEFINING = ["define", "new", "--from", "first", *(f"--{option}={value}" for option, value in LABELS.items())]
PLACES = {
    "kernels": (SELECT, KERNEL, "run_tasks(lambda _, x: spin(x), None, [0.2, 0.3], stage='')", SELECTING),
    "HiGHS": (SELECT, MARKET_SPLIT, "milp(np.zeros(70), integrality=1, bounds=(0, 1), constraints=halves)", SELECTING),
    "DuckDB": (STORE, "", f"arguments[0].execute({ENDLESS_QUERY!r}).fetchall()", DEFINING),
    "dbt": (DBT, "", f"arguments[0].query('models', {ENDLESS_QUERY!r}).fetchall()", ["build", "--full-refresh"]),
}


def interrupted(warehouse, *arguments, ready="stdout"):
    command = [sys.executable, *arguments, "--db", warehouse.path]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with _taking_interrupts(), subprocess.Popen(command, text=True, **pipes) as process:
        try:
            assert getattr(process, ready).readline().startswith("Waiting for")
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            return process.wait(timeout=60), process.stderr.read()
        finally:
            process.kill()


@contextmanager
def _taking_interrupts():
    """A test run in the background would pass on that it ignores them."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("place", PLACES)
def test_ctrl_c_ends_a_command_without_a_traceback_or_a_trace(built, place):
    where, set_up, work, arguments = PLACES[place]
    code, messages = interrupted(built, "-c", SCRIPT.format(**where, set_up=set_up, work=work), *arguments)
    assert code == 130
    assert "Traceback" not in messages
    assert rows(built, "from runs") == []
    assert rows(built, "select count(*) from ph_raw.cohort_definitions") == [(2,)]
    assert built.sql("select count(*) as n from expression").n[0] == 2 * 48 * 12


def test_ctrl_c_ends_the_wait_for_a_holder(built):
    with holder(built.path, read_only=False):
        assert interrupted(built, "-m", "panelhouse", "describe", ready="stderr")[0] == 130


def test_in_python_an_interrupted_write_raises_keyboard_interrupt_and_is_rolled_back(built, request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def write():
        with built.writing() as connection:
            connection.execute("delete from ph_raw.datasets")
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            connection.execute(ENDLESS_QUERY).fetchall()

    for _ in range(5):  # the query may run on this thread or on one of DuckDB's
        with pytest.raises(KeyboardInterrupt):
            write()
    assert rows(built, "select count(*) from datasets") == [(2,)]
