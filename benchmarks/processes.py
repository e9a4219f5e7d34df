"""Whole processes, as a user would start them."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_mb: float
    output: str


def watch_memory(child: subprocess.Popen) -> list[float]:
    """A list to which the child's resident memory, in MB, is appended every 20 ms."""
    sizes = [0.0]

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(child.pid)
            while child.returncode is None:
                sizes.append(process.memory_info().rss / 1e6)
                time.sleep(0.02)

    threading.Thread(target=watch, daemon=True).start()
    return sizes


def run(*command: object, repeats: int = 1, **options: Any) -> Finished:
    """The quickest of `repeats` runs."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(list(map(str, command)), **pipes, **options) as child:
            sizes = watch_memory(child)
            output, errors = child.communicate()
        if child.returncode:
            raise RuntimeError(f"{command} failed: {errors}")
        runs.append(Finished(time.perf_counter() - start, max(sizes), output))
    return min(runs, key=lambda finished: finished.seconds)


def memory_note(peak_mb: float, n_values: int) -> str:
    """Any command may take three times its matrix at 8 bytes a value, and 600 MB."""
    allowance = 3 * 8 * n_values / 1e6 + 600
    return f"Allowed {allowance:,.0f} MB" + (": **over**." if peak_mb > allowance else ".")


def panelhouse(database: object, *arguments: object, **options: Any) -> Finished:
    return run(sys.executable, "-m", "panelhouse", "--db", database, *arguments, **options)
