"""The rule for every load: the same content again changes nothing, and other content needs `replace`."""

from collections.abc import Iterable
from dataclasses import dataclass

from panelhouse import names
from panelhouse.display import Block, Shown
from panelhouse.errors import WarehouseError
from panelhouse.inputs.removal import clear
from panelhouse.loaders.records import Source
from panelhouse.rows import insert
from panelhouse.store import Connection


@dataclass(frozen=True)
class Loaded(Shown):
    """What a load did. `is_changed` is false if the warehouse already had this content under this name."""

    kind: str
    name: str
    is_changed: bool
    summary: str
    notes: tuple[str, ...] = ()

    def blocks(self) -> Iterable[Block]:
        verb = "Loaded" if self.is_changed else "Already have"
        yield "\n".join([f"{verb} {self.kind} {self.name}: {self.summary}.", *self.notes])


def make_room(
    connection: Connection, kind: str, name: str, checksum: str, sources: Iterable[Source], *, replace: bool
) -> bool:
    """Whether there is anything to write. If so, the name is now free and the sources are recorded."""
    names.check_new(kind, name)
    present = names.versions(connection, kind).get(name)
    if present == checksum:
        return False
    if present and not replace:
        raise WarehouseError(
            f"The {kind} '{name}' exists with other content. Choose another --name, or give --replace "
            "(earlier results are kept, and marked as stale)."
        )
    if present:
        clear(connection, kind, name)
    for source in sources:
        location = source.location.encode(errors="replace").decode()
        insert(connection, "ph_raw.sources", kind=kind, name=name, location=location, checksum=source.checksum)
    return True
