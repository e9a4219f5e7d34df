"""Messages and progress on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from panelhouse.display import printable

Listener = Callable[[str, int, int], None]

LONG_SECONDS = 20


class Terminal:
    """Where a command tells its user what it is waiting for."""

    def __init__(self, *, quiet: bool) -> None:
        self.quiet = quiet

    def say(self, message: str) -> None:
        if not self.quiet:
            print(printable(message), file=sys.stderr, flush=True)

    @contextmanager
    def progress(self) -> Iterator[Listener]:
        """A listener that draws a bar on a terminal, and elsewhere logs the time left of long stages."""
        if self.quiet or not sys.stderr.isatty():
            yield self._logger()
            return
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bars:
            stages = {}

            def draw(stage: str, done: int, total: int) -> None:
                if stage not in stages:
                    stages[stage] = bars.add_task(escape(printable(stage)))
                bars.update(stages[stage], completed=done, total=total or None, visible=done != total)

            yield draw

    def _logger(self) -> Listener:
        starts: dict[str, tuple[float, int]] = {}
        next_line = 0.0

        def log(stage: str, done: int, total: int) -> None:
            nonlocal next_line
            now = time.monotonic()
            if stage not in starts or done <= starts[stage][1]:
                starts[stage] = now, done
            started, done_then = starts[stage]
            if now - started < 2 or now < next_line:
                return
            left = (now - started) / (done - done_then) * (total - done)
            if left > LONG_SECONDS:
                self.say(f"{stage}: {done:,} of {total:,}, about {_duration(left)} left")
                next_line = now + max(LONG_SECONDS, left / 5)

        return log


def _duration(seconds: float) -> str:
    if seconds >= 3600:
        return f"{seconds / 3600:.1f} hours"
    return f"{seconds / 60:.0f} minutes" if seconds >= 120 else f"{seconds:.0f} seconds"
