"""A run collects its rows in memory, and is stored whole in one transaction or not at all."""

import json
import platform
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, fields
from functools import cache
from importlib.metadata import version
from typing import Any

import pyarrow as pa

from panelhouse.analysis.notes import Note
from panelhouse.connections import HeldHereError
from panelhouse.errors import WarehouseError
from panelhouse.marts.builds import add_new_models
from panelhouse.results.spill import Kept, Spill, dropping_written_blocks
from panelhouse.rows import checksum, column, insert, now
from panelhouse.schema import TABLES
from panelhouse.schema.typed_rows import typed_rows
from panelhouse.store import Connection, Store
from panelhouse.wording import word

_PACKAGES = ("panelhouse", "duckdb", "dbt-core", "numpy", "numba", "scipy", "scikit-learn")
_SUPERSEDED = (
    "panels",
    "estimates",
    "significance_tests",
    "audits",
    "meta_analyses",
    "differential_analyses",
    "quality_checks",
)


class Run:
    """One execution of an analysis, from its inputs to the rows that it will append."""

    def __init__(self, kind: str, parameters: Mapping[str, Any], seed: int | None = None) -> None:
        check_seed(seed)
        self.kind, self.seed = kind, seed
        self.parameters = json.dumps(parameters, sort_keys=True, default=repr, ensure_ascii=False)
        self.inputs: dict[tuple[str, str], str] = {}
        self.made: dict[tuple[str, str], str] = {}
        self.notes: list[Note] = []
        self._started_at, self._clock = now(), time.perf_counter()
        self._tables: dict[str, list[pa.Table]] = defaultdict(list)
        self._spill = Spill()
        self._kept: list[tuple[Kept, dict[str, Any]]] = []

    @property
    def messages(self) -> list[str]:
        """The notes in words, each once."""
        return list(dict.fromkeys(map(word, self.notes)))

    @property
    def fingerprint(self) -> str:
        return checksum(self.kind, self.parameters, self.seed, sorted(self.inputs.items()), version("panelhouse"))

    def also_depends_on(self, **settings: Any) -> None:
        """Record settings that are not options of the command, so that a run without them is not reused."""
        self.parameters = json.dumps(json.loads(self.parameters) | settings, sort_keys=True, ensure_ascii=False)

    def add(self, table: str, columns: Mapping[str, Any] | None = None, /, **constants: Any) -> None:
        """Rows for `ph_history.<table>`: `columns` with `constants` in each row, or else one row. NaN is null.

        Raises `TypeError` unless they fit the table's declaration. Columns that are left out are null.
        """
        declared = TABLES.get(f"ph_history.{table}")
        if declared is None:
            raise TypeError(f"No result table '{table}' is declared in panelhouse.schema.")
        rows = typed_rows(declared, columns, constants)
        if "run_id" in rows.column_names:
            raise TypeError("A run numbers its own rows when it is stored. Leave run_id out.")
        if rows.num_rows:
            self._tables[table].append(rows)

    def keep(self, table: str, columns: Mapping[str, Any]) -> Kept:
        """Put rows on disk. They join the run through `add_kept`."""
        return self._spill.put(table, typed_rows(TABLES[f"ph_history.{table}"], columns, {}))

    def add_kept(self, rows: object, **constants: Any) -> None:
        assert isinstance(rows, Kept)
        self._kept.append((rows, constants))

    def count(self, table: str) -> int:
        return sum(part.num_rows for part in self._tables.get(table, ()))

    def earlier(self, connection: Connection) -> int | None:
        """The id of a run with the same arguments and inputs that is neither superseded nor removed."""
        is_kept = "(kind != 'meta' or run_id in (select run_id from ph_history.meta_analyses))"
        query = f"select max(run_id) from runs where fingerprint = ? and {is_kept}"
        [run_id] = column(connection, query, self.fingerprint)
        if run_id is None:
            return None
        n_superseded = " + ".join(
            f"(select count(*) from ph_history.{table} where run_id = $1)"
            f" - (select count(*) from {table} where run_id = $1)"
            for table in _SUPERSEDED
        )
        return int(run_id) if column(connection, f"select {n_superseded}", run_id) == [0] else None

    def write(self, connection: Connection) -> int:
        [run_id] = column(connection, "select coalesce(max(run_id), 0) + 1 from ph_history.runs")
        insert(
            connection,
            "ph_history.runs",
            run_id=run_id,
            kind=self.kind,
            parameters=self.parameters,
            seed=self.seed,
            started_at=self._started_at,
            seconds=time.perf_counter() - self._clock,
            versions=_versions(),
            messages=self.messages,
            fingerprint=self.fingerprint,
        )
        for (kind, name), content in (self.inputs | self.made).items():
            insert(connection, "ph_history.run_inputs", run_id=run_id, kind=kind, name=name, checksum=content)
        for table, parts in (self._tables | {"run_notes": [self._note_rows()]}).items():
            rows = pa.concat_tables(parts, promote_options="default")
            insert(connection, f"ph_history.{table}", rows, run_id=run_id)
        for kept, constants in dropping_written_blocks(connection, self._kept):
            insert(connection, f"ph_history.{kept.table}", self._spill.get(kept), run_id=run_id, **constants)
        if self.count("models"):
            add_new_models(connection)
        return int(run_id)

    def _note_rows(self) -> pa.Table:
        by_message = {word(note): note for note in self.notes}
        columns = {
            "position": range(1, len(by_message) + 1),
            "kind": [note.kind for note in by_message.values()],
            "details": [json.dumps(asdict(note), default=str, ensure_ascii=False) for note in by_message.values()],
            "message": list(by_message),
        }
        return typed_rows(TABLES["ph_history.run_notes"], columns, {})


def by_column(records: Sequence[Any]) -> dict[str, list[Any]]:
    """Dataclasses of one kind as the columns that `Run.add` takes."""
    names = [field.name for field in fields(records[0])] if records else []
    return {name: [getattr(record, name) for record in records] for name in names}


def gene_symbols(features: Sequence[str], genes: Mapping[str, Sequence[str]]) -> list[str | None]:
    """The column `gene_symbol` of these features."""
    return [", ".join(genes.get(feature, ())) or None for feature in features]


def check_seed(seed: int | None) -> None:
    if seed is not None and not 0 <= seed < 2**31:
        raise WarehouseError(f"The seed must be a whole number from 0 to {2**31 - 1}, not {seed}.")


def save(store: Store, *runs: Run) -> int:
    """Store the runs together. Returns the last one's id."""
    with saved(store, *runs) as (run_id, _):
        return run_id


@contextmanager
def saved(store: Store, *runs: Run) -> Iterator[tuple[int, Connection]]:
    """The last run's id once all are stored, and the connection, so that reading them back need not open the file."""
    with ExitStack() as held:
        connection = _when_free(store, held)
        with store.transaction(connection):
            run_ids = [run.write(connection) for run in runs]
        yield run_ids[-1], connection


def _when_free(store: Store, held: ExitStack) -> Connection:
    """Results wait for the file as long as it takes."""
    told = False
    while True:
        try:
            return held.enter_context(store.holding())
        except HeldHereError as error:
            if not told:
                store.terminal.say(f"Waiting to store the results. {error}")
                told = True
            time.sleep(0.2)


@cache
def _versions() -> str:
    return json.dumps({"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}})
