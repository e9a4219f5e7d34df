"""Time every feature beside its peer: `python -m benchmarks [AREA...]`, where AREA is as in speed_AREA.py.

Each area runs in a process of its own. Prints one Markdown table for each, and fails if an answer disagrees.
"""

import json
import os
import platform
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Comparison
from benchmarks.processes import watch_memory

AREAS = sorted(path.stem.removeprefix("speed_") for path in Path(__file__).parent.glob("speed_*.py"))
MARK = "comparison: "


def measured(area: str) -> Iterator[Comparison]:
    """Where an area gives no peak memory, it is that of the area's process while it made the row."""
    command = [sys.executable, "-m", "benchmarks", "--child", area]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        sizes = watch_memory(child)
        for line in child.stdout or ():
            if line.startswith(MARK):
                found = Comparison(**json.loads(line.removeprefix(MARK)))
                yield replace(found, peak_mb=found.peak_mb or max(sizes))
                del sizes[:-1]
    if child.returncode:
        sys.exit(f"The benchmark {area} failed.")


def row(found: Comparison) -> str:
    ratio = found.peer_seconds and found.peer_seconds / found.seconds
    target = "" if found.target is None else f"{found.target:.3g}x"
    if found.target is not None and ratio < found.target:
        target += " **missed**"
    cells = [
        found.work,
        f"{found.seconds:.3g}" if found.seconds < 1000 else f"{found.seconds:,.0f}",
        f"{found.peak_mb:,.0f}",
        found.peer or "",
        "" if not ratio else f"{found.peer_seconds:.3g}" if found.peer_seconds < 1000 else f"{found.peer_seconds:,.0f}",
        "" if not ratio else f"{ratio:.3g}x" if ratio < 1000 else f"{ratio:,.0f}x",
        target,
        {True: "yes", False: "**no**", None: ""}[found.agrees],
        found.note,
    ]
    return f"| {' | '.join(cells)} |"


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["--child"]:
        for found in import_module(f"benchmarks.speed_{arguments[1]}").measure():
            print(MARK + json.dumps(asdict(found), default=lambda number: number.item()), flush=True)
        return
    if unknown := set(arguments) - set(AREAS):
        sys.exit(f"Unknown area {unknown.pop()}. Choose from {', '.join(AREAS)}.")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    disagreements = 0
    for area in arguments or AREAS:
        print(f"\n### {area}\n\n| Work | Seconds | MB | Peer | Its seconds | Ratio | Target | Agrees | Note |")
        print("|---|--:|--:|---|--:|--:|---|---|---|")
        for found in measured(area):
            print(row(found), flush=True)
            disagreements += found.agrees is False
    sys.exit(f"{disagreements} answers disagree with their peers'." if disagreements else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
