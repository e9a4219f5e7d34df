import threading
from concurrent.futures import CancelledError

import pytest
from threadpoolctl import threadpool_info

from panelhouse.analysis import progress
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.tasks import run_tasks, running_on


def inner_threads(_, item):
    return threading.get_ident(), run_tasks(lambda *_: threading.get_ident(), None, range(3), stage="inner")


@pytest.mark.parametrize("threads", [1, 3])
def test_inner_tasks_run_inline_and_silently(threads):
    heard = []
    with running_on(threads=threads), progress.listening(lambda *event: heard.append(event)):
        results = run_tasks(inner_threads, None, range(4), stage="outer")
    assert all(inner == [outer] * 3 for outer, inner in results)
    assert heard == [("outer", done, 4) for done in range(5)]


def test_results_keep_the_order_of_their_items():
    second_is_done = threading.Event()

    def task(_, item):
        second_is_done.set() if item else second_is_done.wait(10)
        return item

    assert run_tasks(task, None, [0, 1], stage="s", n_jobs=2) == [0, 1]


def test_blas_has_one_thread_inside_a_task():
    pools = run_tasks(lambda *_: threadpool_info(), None, range(2), stage="s")[0]
    assert all(pool["num_threads"] == 1 for pool in pools if pool["user_api"] == "blas")


def test_an_interrupt_stops_running_tasks_and_drops_waiting_ones():
    started, is_running, stopped = [], threading.Event(), threading.Event()

    def task(_, item):
        started.append(item)
        if item == 0:
            is_running.wait(10)
            return
        is_running.set()
        try:
            for _ in range(1000):
                progress.report("inner", 0, 1)
                threading.Event().wait(0.01)
        except CancelledError:
            stopped.set()

    def interrupt(stage, done, total):
        if done:
            raise KeyboardInterrupt

    with progress.listening(interrupt), pytest.raises(KeyboardInterrupt):
        run_tasks(task, None, range(50), stage="s", n_jobs=2)
    assert stopped.wait(10)
    assert len(started) <= 3


def test_no_threads_is_refused():
    with pytest.raises(AnalysisError, match="at least 1"), running_on(threads=0):
        pass
