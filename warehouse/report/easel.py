"""Drawing on a second thread while DuckDB answers the first.

Importing matplotlib is part of that work, so no module of the report imports it at its top.
"""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

from panelhouse.background import short_turns


@contextmanager
def easel() -> Iterator[Executor]:
    """One thread, since matplotlib's settings are global. What it was given goes on after the block."""
    thread = ThreadPoolExecutor(1)
    try:
        for module in ("matplotlib.figure", "matplotlib.backends.backend_svg"):
            thread.submit(import_module, module)
        with short_turns():
            yield thread
    except BaseException:
        thread.shutdown(cancel_futures=True)
        raise
    finally:
        thread.shutdown(wait=False)
