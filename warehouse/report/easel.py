"""Drawing on a second thread while DuckDB answers the first.

Importing matplotlib is part of that work, so no module of the report imports it at its top.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

_TURN_SECONDS = 1e-4
"""Each query needs the interpreter several times, and would wait Python's usual 5 ms for it each time."""


@contextmanager
def easel() -> Iterator[Executor]:
    """One thread, since matplotlib's settings are global. What it was given goes on after the block."""
    usual = sys.getswitchinterval()
    thread = ThreadPoolExecutor(1)
    try:
        sys.setswitchinterval(_TURN_SECONDS)
        for module in ("matplotlib.figure", "matplotlib.backends.backend_svg"):
            thread.submit(import_module, module)
        yield thread
    except BaseException:
        thread.shutdown(cancel_futures=True)
        raise
    finally:
        thread.shutdown(wait=False)
        sys.setswitchinterval(usual)
