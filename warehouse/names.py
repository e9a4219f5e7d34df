"""The names that users give to things, and looking them up."""

from collections.abc import Iterable
from enum import StrEnum

from panelhouse.display import printable
from panelhouse.errors import WarehouseError, unknown
from panelhouse.store import Connection

MAX_NAME_LENGTH = 200


class Kind(StrEnum):
    """The kinds of things that have a name and a checksum."""

    DATASET = "dataset"
    COHORT = "cohort"
    GENE_LIST = "gene list"
    NETWORK = "network"
    POOL = "pool"
    PANEL = "panel"
    META = "meta-analysis"
    GENE_TABLE = "gene table"
    GENE_NAMES = "gene names"


_MADE_BY = {
    Kind.DATASET: "'panelhouse load geo' or 'load table' adds one.",
    Kind.COHORT: "'panelhouse define' makes one from a dataset.",
    Kind.GENE_LIST: "'panelhouse load genes' adds one.",
    Kind.NETWORK: "'panelhouse load network' adds one.",
    Kind.POOL: "'panelhouse pool' makes one from gene lists.",
    Kind.PANEL: "'panelhouse select' or 'panel add' makes one.",
    Kind.META: "'panelhouse meta' makes one.",
}

KINDS = tuple(_MADE_BY)
"""Those that users name."""

OneOrMany = str | Iterable[str]


def as_list(texts: OneOrMany) -> list[str]:
    """An option that takes several values, given one or many."""
    return [texts] if isinstance(texts, str) else list(dict.fromkeys(texts))


def pairs(option: str, texts: OneOrMany) -> list[tuple[str, str]]:
    """The two sides of each KEY=VALUE."""
    split = [text.partition("=") for text in as_list(texts)]
    for key, equals, value in split:
        if not (key.strip() and equals):
            raise WarehouseError(f"{option} takes NAME=VALUE, but got '{key}{equals}{value}'.")
    return [(key.strip(), value.strip()) for key, _, value in split]


def check_new(kind: str, name: str) -> None:
    if not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        shown = printable(name[:40].encode(errors="replace").decode())
        raise WarehouseError(f"'{shown}' cannot name a {kind}. Use 1 to {MAX_NAME_LENGTH} printable characters.")


def versions(connection: Connection, kind: str) -> dict[str, str]:
    """The checksum of everything of one kind, by name."""
    if kind == Kind.META:  # No result depends on one, so input_versions lacks them.
        query = "select meta, fingerprint from meta_analyses join ph_history.runs using (run_id) order by meta"
        return dict(connection.execute(query).fetchall())
    query = "select name, checksum from ph_raw.input_versions where kind = ? order by name"
    return dict(connection.execute(query, [kind]).fetchall())


def version_of(connection: Connection, kind: str, name: str) -> str:
    """The checksum of one thing, which must exist."""
    known = versions(connection, kind)
    if name not in known:
        raise unknown(kind, name, known, remedy=_MADE_BY[Kind(kind)])
    return known[name]


def kind_of(connection: Connection, name: str, kind: str | None = None, *, ask: bool = False) -> str:
    """What `name` names. Of several things, the first in `KINDS`, unless `ask` says that it must be given."""
    if kind:
        version_of(connection, kind, name)
        return str(kind)
    known = {kind: versions(connection, kind) for kind in KINDS}
    kinds = [kind for kind in KINDS if name in known[kind]]
    if not kinds:
        raise unknown("name", name, (other for named in known.values() for other in named))
    if ask and len(kinds) > 1:
        raise WarehouseError(f"'{name}' names a {' and a '.join(kinds)}. Say which with --kind.")
    return str(kinds[0])
