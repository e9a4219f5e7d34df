"""The three phases of an analysis: read the inputs, compute with the file closed, store the results."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager

import numpy as np

from panelhouse import names
from panelhouse.analysis import progress
from panelhouse.analysis.arrays import Ints
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.kernels import start_numba
from panelhouse.analysis.overlap import Matches
from panelhouse.analysis.tasks import running_on, worker_count
from panelhouse.commands.auditing import audit_cohorts, stored_matches
from panelhouse.commands.same_subjects import read_same_subjects
from panelhouse.errors import WarehouseError
from panelhouse.marts.arrays import Stored, read_cohort
from panelhouse.marts.builds import reading_marts
from panelhouse.options.declaration import Options
from panelhouse.results.objects import Result
from panelhouse.results.reading import result_of
from panelhouse.results.runs import Run, save, saved
from panelhouse.rows import column
from panelhouse.store import Connection, Store
from panelhouse.wording import naming_remedies


class Job:
    """One command's run, with the audits that it sets off."""

    def __init__(self, store: Store, options: Options) -> None:
        self.store = store
        self.run = Run(options.command, options.parameters(), getattr(options, "seed", None))
        self.cohorts: dict[str, Stored] = {}
        self.same_subjects: set[frozenset[str]] = set()
        self._running_on = {name: getattr(options, name, None) for name in ("threads", "scheduler")}
        self._may_reuse = getattr(options, "reuse", False)
        self._matches: dict[tuple[str, str], Matches] = {}
        self._audits: list[Run] = []

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with _loading_meanwhile(), reading_marts(self.store) as connection:
            self.store.require_writable(connection)
            yield connection

    def use(self, connection: Connection, kind: str, *used: str | None) -> None:
        """Record that the results depend on these things, which must exist."""
        for name in used:
            if name is not None:
                self.run.inputs[kind, name] = names.version_of(connection, kind, name)

    def read_or_reuse(self, connection: Connection, *, also: Collection[str] = ()) -> int | None:
        """The id of an earlier run to reuse; else None, with every cohort in use, and those of `also`, read."""
        used = [name for kind, name in self.run.inputs if kind == "cohort"]
        if len(used) > 1:
            self.use(connection, "gene names", "hgnc")
        if self._may_reuse and (earlier := self.run.earlier(connection)):
            return earlier
        self.cohorts = {name: read_cohort(connection, name) for name in dict.fromkeys([*used, *also])}
        self._matches = stored_matches(connection, self.cohorts)
        self.same_subjects = read_same_subjects(connection)
        return None

    @contextmanager
    def computing(self) -> Iterator[None]:
        with (
            naming_remedies(),
            self.store.terminal.progress() as listener,
            progress.listening(listener),
            running_on(**self._running_on),
        ):
            yield

    def save(self) -> int:
        return save(self.store, *self._audits, self.run)

    def result(self) -> Result:
        """Save the run, and read it back."""
        with self.saved() as (run_id, connection):
            return result_of(connection, run_id)

    def saved(self) -> AbstractContextManager[tuple[int, Connection]]:
        return saved(self.store, *self._audits, self.run)

    def matches(self, cohort: str, other: str) -> Matches:
        """The pairs of samples that are one specimen or one donor. It takes an audit, unless one is stored."""
        if (cohort, other) not in self._matches:
            run, pairs = audit_cohorts(self.cohorts[cohort], self.cohorts[other])
            self._audits.append(run)
            self._matches[other, cohort] = pairs.reversed()
            self._matches[cohort, other] = pairs
        return self._matches[cohort, other]


@contextmanager
def _loading_meanwhile() -> Iterator[None]:
    """While DuckDB works, load what analyses need next. In a new process that takes a third of a second."""

    def load() -> None:
        start_numba()
        worker_count()

    with ThreadPoolExecutor(1) as beside:
        beside.submit(load)
        yield


def pool_features(connection: Connection, pool: str, cohort: str) -> set[str]:
    features = set(
        column(connection, "select feature_id from pool_features where pool = ? and cohort = ?", pool, cohort)
    )
    if not features:
        raise WarehouseError(
            f"No feature of '{cohort}' measures a gene of the pool '{pool}'. If its features are not mapped to "
            "genes, load the dataset with --platform or --features."
        )
    return features


def pool_columns(cohort: Cohort, features: Collection[str] | None) -> Ints | None:
    """Where the cohort has `pool_features`. None without a pool."""
    return None if features is None else np.flatnonzero(np.isin(cohort.feature_ids, list(features)))
