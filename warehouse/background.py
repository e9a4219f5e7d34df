"""Work in Python on a second thread, while the first waits for DuckDB."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_TURN_SECONDS = 1e-4


@contextmanager
def short_turns() -> Iterator[None]:
    """Each query needs the interpreter several times, and would wait Python's usual 5 ms for it each time."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_TURN_SECONDS)
    try:
        yield
    finally:
        # Of two threads that are here at once, only the first has seen the usual interval.
        if usual > 2 * _TURN_SECONDS:
            sys.setswitchinterval(usual)
