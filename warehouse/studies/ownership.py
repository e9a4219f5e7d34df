"""A study replaces only what it wrote itself, and what nobody has changed since."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from panelhouse.errors import WarehouseError
from panelhouse.rows import column, delete, insert
from panelhouse.store import Connection, Store
from panelhouse.studies.file import StudyStep, Thing
from panelhouse.studies.lingering import LingeringStore

# A cohort's and a pool's versions change with their inputs; here only their own definitions count.
_CONTENTS = """
    select kind, name, checksum from ph_raw.input_versions where kind not in ('cohort', 'pool', 'gene names')
    union all select 'cohort', cohort, checksum from ph_raw.cohort_definitions
    union all select 'pool', pool, sha256(list_sort(list([gene_list, network]))::varchar)
    from ph_raw.pool_definitions group by pool
"""


def contents(connection: Connection) -> dict[Thing, str]:
    """Everything that has a name, with the checksum of its own content."""
    return {(kind, name): content for kind, name, content in connection.execute(_CONTENTS).fetchall()}


def _count_runs(connection: Connection) -> int:
    return int(column(connection, "select count(*) from ph_history.runs")[0])


class StudyStore(LingeringStore):
    """The warehouse as one study writes to it.

    Each transaction records what it made as the study's, or is rolled back if it changed what is another's.
    So an interruption cannot leave a thing without its owner, and an identical thing is shared.
    """

    def __init__(self, store: Store, study: str) -> None:
        super().__init__(store)
        self._study = study
        self.n_runs_written = 0

    @contextmanager
    def transaction(self, connection: Connection) -> Iterator[None]:
        with super().transaction(connection):
            before, n_runs = contents(connection), _count_runs(connection)
            yield
            self.n_runs_written += _count_runs(connection) - n_runs
            for (kind, name), content in contents(connection).items() - before.items():
                if (kind, name) in before:
                    self._require_own(connection, (kind, name), before[kind, name])
                    self.terminal.say(f"The {kind} '{name}' has changed. Its earlier results stay in ph_history.")
                delete(connection, "ph_raw.study_claims", kind=kind, name=name)
                insert(connection, "ph_raw.study_claims", study=self._study, kind=kind, name=name, checksum=content)

    def check_panel(self, connection: Connection, step: StudyStep, content: str) -> None:
        """Refuse before the work, not after it, if the step's panel exists and was asked for in another way."""
        assert step.made
        query = "select parameters from runs inner join panels using (run_id) where panel = ?"
        asked = json.loads(column(connection, query, step.made[1])[0])
        parameters = step.options(**step.arguments).parameters()
        if any(asked.get(key) != parameters[key] for key in step.arguments if key in parameters):
            self._require_own(connection, step.made, content)

    def _require_own(self, connection: Connection, thing: Thing, content: str) -> None:
        query = "select study from ph_raw.study_claims where kind = ? and name = ? and checksum = ?"
        owners = column(connection, query, *thing, content)
        if self._study not in owners:
            kind, name = thing
            origin = f"the study '{owners[0]}' made it" if owners else "it was made or changed outside this study"
            raise WarehouseError(
                f"The warehouse has another {kind} named '{name}': {origin}, so it is left as it is. "
                "Use another name in the study, give another --db, or take it away with 'panelhouse remove'."
            )
