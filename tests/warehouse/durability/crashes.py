"""Commands run in a forked child that dies at a chosen point, and what must hold afterwards.

Run as a module, this forks from a fresh interpreter: a test process may have threads that a child would wait for.
"""

import json
import os
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb

from panelhouse import Warehouse, WarehouseError
from panelhouse.marts.builds import reading_marts, update_marts
from tests.warehouse.synthetic import LABELS, cohort_frame

_STEPS = {"execute", "commit", "close", "link", "rmdir"}
_VARYING = ("loaded_at", "started_at", "seconds")


@dataclass(frozen=True)
class Scenario:
    """`prepare` starts from no file if `is_new`, and otherwise from one with the built cohort `first`."""

    command: Callable
    prepare: Callable = lambda warehouse: None
    is_new: bool = False
    is_build: bool = False


def _load(warehouse):
    warehouse.load_table(cohort_frame(1), name="first")


def _load_and_define(warehouse):
    _load(warehouse)
    warehouse.define("first", **LABELS)


def _change_cohorts(warehouse):
    warehouse.define("first", **LABELS, where="site=north")
    warehouse.define("second", dataset="first", **LABELS)


def _select(warehouse):
    warehouse.select("first", name="p", method="svmfs", max_size=2, repeats=1, threads=1, reuse=True)


SCENARIOS = {
    "first load": Scenario(_load, is_new=True),
    "replace": Scenario(lambda warehouse: warehouse.load_table(cohort_frame(2), name="first", replace=True), _select),
    "first build": Scenario(Warehouse.build, _load_and_define, is_new=True, is_build=True),
    "incremental build": Scenario(Warehouse.build, _change_cohorts, is_build=True),
    "first update": Scenario(update_marts, _load_and_define, is_new=True, is_build=True),
    "incremental update": Scenario(update_marts, _change_cohorts, is_build=True),
    "selection": Scenario(_select),
}


def contents(connection, *, marts):
    """A checksum of each table that has rows: of the marts, or of the inputs and results."""
    schemas = "'main', 'ph_staging'" if marts else "'ph_raw', 'ph_history'"
    tables = connection.execute(
        f"select schema_name || '.' || table_name from duckdb_tables() where schema_name in ({schemas})"
        " and table_name != 'mart_builds'"
    ).fetchall()
    sums = [
        f"select '{table}', sum(hash(row::varchar)) from (select columns(lambda c: c not in {list(_VARYING)})"
        f" from {table}) as row"
        for (table,) in tables
    ]
    found = dict(connection.execute(" union all ".join(sums)).fetchall()) if sums else {}
    return {table: content for table, content in found.items() if content or marts}


class Trial:
    """One scenario's starting file, and what the command makes of it when nothing goes wrong."""

    def __init__(self, scenario, folder, built):
        self.scenario, self.start, self.folder = scenario, folder / "start", folder / "work"
        self.warehouse = Warehouse(self.folder / "w.duckdb", quiet=True)
        self.folder.mkdir(parents=True)
        if not scenario.is_new:
            shutil.copy(built, self.warehouse.path)
        scenario.prepare(self.warehouse)
        shutil.copytree(self.folder, self.start)
        self.before = self._stored()
        steps = []
        _watch(lambda: steps.append(time.perf_counter()))
        scenario.command(self.warehouse)
        _watch(None)
        self.n_steps, self.seconds = len(steps), steps[-1] - steps[0]
        self.after, self.marts = self._stored(), self._marts()
        self.size = self.warehouse.path.stat().st_size

    def killed_at_step(self, number):
        """SIGKILL just before or after a statement, commit, close or move."""
        left = iter(range(number, -1, -1))
        return self._run(lambda: _watch(lambda: next(left) or _die()))

    def killed_after(self, share):
        """SIGKILL after this share of the command's time, wherever it then is."""
        return self._run(lambda: threading.Timer(share * self.seconds, _die).start())

    def out_of_space(self, share):
        """No file may grow past this share of the finished warehouse's size."""
        import resource

        return self._run(lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * self.size),) * 2))

    def _run(self, arm):
        shutil.rmtree(self.folder)
        shutil.copytree(self.start, self.folder)
        if not (child := os.fork()):
            try:
                arm()
                self.scenario.command(self.warehouse)
            except WarehouseError:
                os._exit(1)
            except BaseException:
                traceback.print_exc()
                os._exit(2)
            os._exit(0)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        ending = {0: "finished", 1: "refused", -signal.SIGKILL: "killed"}.get(code, "crashed")
        return {"ending": ending, "faults": list(self._faults(ending))}

    def _faults(self, ending):
        if ending == "crashed":
            yield "no message"
        if self._stored() not in ([self.after] if ending == "finished" else [self.before, self.after]):
            yield "half stored"
        if not self.scenario.is_build:  # whoever reads a mart runs the build again
            self.scenario.command(self.warehouse)
        if different := self._marts() ^ self.marts:
            yield f"other marts: {sorted(name for name, _ in different)}"
        if self._stored() != self.after:
            yield "other rows after the second try"
        with self.warehouse.holding():  # the next writer folds the log into the file
            pass
        if litter := {path.name for path in self.folder.iterdir()} - {self.warehouse.path.name}:
            yield f"left {sorted(litter)}"

    def _stored(self):
        if not self.warehouse.path.exists():
            return {}
        with self.warehouse.reading() as connection:
            return {t: sum for t, sum in contents(connection, marts=False).items() if t != "ph_raw.warehouse_format"}

    def _marts(self):
        with reading_marts(self.warehouse) if self.scenario.is_build else self.warehouse.reading() as connection:
            views = connection.execute("select view_name, sql from duckdb_views() where not internal").fetchall()
            return {*views, *contents(connection, marts=True).items()}


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


_ORIGINALS = {
    (owner, name): getattr(owner, name)
    for owner in (duckdb.DuckDBPyConnection, os)
    for name in _STEPS
    if hasattr(owner, name) and (owner, name) != (os, "close")
}


def _watch(step):
    """Call `step` before each statement, ours or dbt's, and after each commit, close and move; None stops that."""

    def watched(original, name):
        def call(*arguments, **options):
            step()
            result = original(*arguments, **options)
            if name != "execute":
                step()
            return result

        return call

    for (owner, name), original in _ORIGINALS.items():
        setattr(owner, name, watched(original, name) if step else original)


def sweep(folder, plan):
    """`plan` has the numbers of step kills, timed kills and size limits for each scenario. They are evenly spread."""
    built = Warehouse(folder / "built.duckdb", quiet=True)
    _load_and_define(built)
    update_marts(built)
    for name, (n_steps, n_timed, n_limits) in plan.items():
        trial = Trial(SCENARIOS[name], folder / name, built.path)
        steps = sorted({int(share * trial.n_steps) for share in _shares(n_steps)})
        ways = {"killed_at_step": steps, "killed_after": _shares(n_timed), "out_of_space": _shares(n_limits, power=3)}
        for way, points in ways.items():
            for point in points:
                yield {"scenario": name, "way": way, "at": point, "of": trial.n_steps} | getattr(trial, way)(point)


def _shares(count, power=1):
    return [((index + 0.5) / count) ** power for index in range(count)]


if __name__ == "__main__":
    for outcome in sweep(Path(sys.argv[1]), json.loads(sys.argv[2])):
        print(json.dumps(outcome), flush=True)
