"""What a benchmark module yields, and how it times a call."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

SHARED = Path(__file__).resolve().parents[2] / "shared"

Result = TypeVar("Result")


@dataclass(frozen=True)
class Comparison:
    """One piece of work, timed beside its peer in the same run. `target` is the least wanted peer/ours."""

    work: str
    seconds: float
    peer: str | None = None
    peer_seconds: float | None = None
    target: float | None = None
    agrees: bool | None = None
    peak_mb: float | None = None
    note: str = ""


def timed(call: Callable[[], Result], *, repeats: int = 1) -> tuple[float, Result]:
    """The shortest wall time of `repeats` calls, and the last result."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        best = min(best, time.perf_counter() - start)
    return best, result
