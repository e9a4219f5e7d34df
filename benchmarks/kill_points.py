"""Kill each kind of command at many points, or let it run out of space, and check the warehouse afterwards.

    python -m benchmarks.kill_points ["first load" ...]

It needs a system that can fork, and uses synthetic data. The trials are in tests/warehouse/durability/crashes.py.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.warehouse.durability.crashes import sweep

# Kills at a step (every step, if there are fewer), kills after a time, and limits on the size of files.
PLAN = {
    "first load": (30, 8, 5),
    "replace": (100, 10, 5),
    "selection": (100, 10, 5),
    "first update": (20, 3, 3),
    "incremental update": (20, 3, 3),
    "incremental build": (20, 3, 3),
    "first build": (8, 2, 2),
}


def main() -> None:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for outcome in sweep(Path(folder), {name: PLAN[name] for name in sys.argv[1:] or PLAN}):
            counts[outcome["scenario"]][f"{outcome['way']}: {outcome['ending']}"] += 1
            if outcome["faults"]:
                counts[outcome["scenario"]]["faults"] += 1
                print(outcome, flush=True)
    for scenario, endings in counts.items():
        print(scenario, dict(endings))
    sys.exit(any(endings["faults"] for endings in counts.values()))


if __name__ == "__main__":
    main()
