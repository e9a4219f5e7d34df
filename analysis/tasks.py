"""Independent tasks over shared data, with results in task order whatever runs them."""

import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import cache, lru_cache, partial
from threading import Event
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from panelhouse.analysis import progress
from panelhouse.analysis.errors import AnalysisError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_cluster: ContextVar[Any] = ContextVar("cluster", default=None)
_is_inside_task: ContextVar[bool] = ContextVar("is_inside_task", default=False)


@contextmanager
def running_on(*, threads: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Run the block's tasks on `threads` local threads (default: every core), or on a Dask `scheduler`."""
    if threads is not None and threads < 1:
        raise AnalysisError(f"The number of threads must be at least 1, not {threads}.")
    with ExitStack() as stack:
        if threads is not None:
            stack.callback(_threads.reset, _threads.set(threads))
        if scheduler is not None:
            from panelhouse.analysis.cluster import connect

            stack.callback(_cluster.reset, _cluster.set(stack.enter_context(connect(scheduler))))
        yield


def run_tasks(
    function: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Sequence[Item],
    *,
    stage: str,
    n_jobs: int | None = None,
    local: bool = False,
) -> list[Result]:
    """Call the module-level `function(shared, item)` for each item.

    Only the outermost call spreads out and reports progress; calls made inside a task run in that task's
    thread. `n_jobs` overrides the number of threads. `local` keeps work that is cheaper than sending its data
    off a cluster. After an error or Ctrl-C, running tasks stop at their next `progress.report`.
    """
    if _is_inside_task.get():
        return _collect((function(shared, item) for item in items), stage, len(items))
    with single_threaded():
        if len(items) == 1:
            return [function(shared, items[0])]
        if _cluster.get() is not None and not local:
            results = _cluster.get().map(partial(_on_worker, function), shared, items)
        else:
            results = _map_on_threads(function, shared, items, worker_count(n_jobs))
        with closing(results):
            return _collect(results, stage, len(items))


@contextmanager
def single_threaded() -> Iterator[None]:
    """Keep BLAS to one thread, since the last digits of its sums depend on their number. Tasks always run so."""
    with nullcontext() if _is_inside_task.get() else _thread_pools(len(sys.modules)).limit(limits=1):
        yield


def worker_count(n_jobs: int | None = None) -> int:
    """How many tasks started from here would run side by side on this machine."""
    if _is_inside_task.get():
        return 1
    return n_jobs if n_jobs and n_jobs > 0 else _threads.get() or _cores()


def task_slots() -> int:
    """How many tasks it takes to keep every thread busy, here or on the cluster."""
    return worker_count() if _cluster.get() is None or _is_inside_task.get() else _cluster.get().threads()


def _collect(results: Iterator[Result], stage: str, total: int) -> list[Result]:
    done: list[Result] = []
    progress.report(stage, 0, total)
    for result in results:
        done.append(result)
        progress.report(stage, len(done), total)
    return done


def _map_on_threads(
    function: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], threads: int
) -> Generator[Result]:
    if threads == 1:
        yield from (_as_task(function, None, shared, item) for item in items)
        return
    stop, pool = Event(), ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(copy_context().run, _as_task, function, stop, shared, item) for item in items]
        for future in futures:
            yield future.result()
    finally:
        stop.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _as_task(function: Callable[[Shared, Item], Result], stop: Event | None, shared: Shared, item: Item) -> Result:
    def stop_if_asked(stage: str, done: int, total: int) -> None:
        if stop is not None and stop.is_set():
            raise CancelledError

    token = _is_inside_task.set(True)
    try:
        with progress.listening(stop_if_asked):
            return function(shared, item)
    finally:
        _is_inside_task.reset(token)


def _on_worker(function: Callable[[Shared, Item], Result], shared: Shared, item: Item) -> Result:
    _thread_pools(len(sys.modules)).limit(limits=1)
    return _as_task(function, None, shared, item)


@cache
def _cores() -> int:
    from joblib import cpu_count

    return cpu_count()


@lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """Finding the loaded BLAS libraries takes milliseconds, and only an import can add one."""
    return ThreadpoolController()
