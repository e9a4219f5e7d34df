"""Keeping the file open from one step to the next. Opening it costs more than finding that a step is unchanged."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from panelhouse.store import Connection, Store
from panelhouse.terminal import Listener, Terminal


class LingeringStore(Store):
    """Its reads share one transaction, until it writes, fails, begins long work or is told to `let_go`."""

    def __init__(self, store: Store) -> None:
        super().__init__(store.path)
        self.terminal = _BeforeWork(self.let_go, quiet=store.terminal.quiet)
        self._open = ExitStack()
        self._connection: Connection | None = None

    def let_go(self) -> None:
        self._open.close()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        if self._connection is None:
            self._connection = self._open.enter_context(super().reading())
            self._open.callback(setattr, self, "_connection", None)
        with self._open:
            yield self._connection
            self._open = self._open.pop_all()

    @contextmanager
    def holding(self, *, create: bool = False) -> Iterator[Connection]:
        self.let_go()
        with super().holding(create=create) as connection:
            yield connection

    def for_queries(self) -> Store:
        self.let_go()
        return super().for_queries()


class _BeforeWork(Terminal):
    """Every analysis computes inside `progress`, and must do so with the file closed."""

    def __init__(self, prepare: Callable[[], None], *, quiet: bool) -> None:
        super().__init__(quiet=quiet)
        self._prepare = prepare

    @contextmanager
    def progress(self) -> Iterator[Listener]:
        self._prepare()
        with super().progress() as listener:
            yield listener
