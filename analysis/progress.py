"""How long work reports how far it is, without knowing who is watching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send this thread's progress to `listener(stage, done, total)`; None silences inner loops."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(stage: str, done: int, total: int) -> None:
    """Say that `done` of `total` units of `stage` are finished."""
    if listener := _listener.get():
        listener(stage, done, total)


@contextmanager
def part(stage: str, before: int, total: int) -> Iterator[None]:
    """Report the block's progress as the continuation of `stage`, of which `before` units are finished."""
    outer = _listener.get()
    with listening(outer and (lambda _stage, done, _total: outer(stage, before + done, total))):
        yield
