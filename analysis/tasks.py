"""Independent tasks over shared data, with results in task order whatever runs them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

from panelhouse.analysis import progress

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")


def run_tasks(
    function: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Sequence[Item],
    *,
    stage: str,
    n_jobs: int | None = None,
) -> list[Result]:
    """Call the module-level `function(shared, item)` for each item. `n_jobs=None` uses every core."""
    results = []
    with ThreadPoolExecutor(n_jobs or cpu_count()) as pool:
        for result in pool.map(lambda item: function(shared, item), items):
            results.append(result)
            progress.report(stage, len(results), len(items))
    return results
