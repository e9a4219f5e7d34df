"""Versions and seeds."""

import json
from collections.abc import Iterator
from typing import Any

from panelhouse.report import wording as say
from panelhouse.report.exhibits import Exhibit, Passage, Rows, grouped
from panelhouse.report.methods import single_markers
from panelhouse.report.scope import Scope


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    tested, summarised = single_markers.queries(scope)
    yield Passage(
        "Software",
        "",
        f"""select run_id, kind, parameters, seed, started_at, versions, is_stale
from runs
where run_id in (
  select run_id from panels where {scope.of_panels}
  union select run_id from estimates where {scope.of_results}
  union select run_id from significance_tests where {scope.of_results}
  union select run_id from ({tested})
  union select run_id from ({summarised})
  union select run_id from audits where {scope.of_cohorts}
)
order by run_id""",
        template="paragraphs",
        arrange=lambda runs: [" ".join(_sentences(runs))],
    )


def _sentences(runs: Rows) -> Iterator[str]:
    for versions, where in _by_value(runs, "versions"):
        packages = say.joined(f"{name} {number}" for name, number in json.loads(versions).items())
        yield f"The software was {packages}{where}."
    for seed, where in _by_value([run for run in runs if run["seed"] is not None], "seed"):
        yield f"The seed was {seed}{where}."


def _by_value(runs: Rows, name: str) -> Iterator[tuple[Any, str]]:
    """Each value of a column, with the runs that have it unless all do."""
    for value, own in grouped(runs, name).items():
        numbers = say.joined(run["run_id"] for run in own)
        yield value, f" in {'runs' if len(own) > 1 else 'run'} {numbers}" if len(own) < len(runs) else ""
