"""A new, empty warehouse file."""

import os
from pathlib import Path

import duckdb

from panelhouse.drafts import drafting
from panelhouse.errors import WarehouseError
from panelhouse.schema.migration import migrate


def create_file(path: Path) -> None:
    """Build the file aside and move it into place, so that `path` is never a half-made warehouse."""
    log = Path(f"{path}.wal")
    if log.exists() and not path.exists():  # DuckDB would replay it into the new file
        raise WarehouseError(
            f"{log} has the last changes to a warehouse that was moved or deleted. Move it along, or delete it too."
        )
    try:
        with drafting(path) as folder:
            _write_empty(folder / "new.duckdb")
            _move_unless_taken(folder / "new.duckdb", path)
    except (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        if not path.exists():  # or else another process was quicker, and has discarded this draft
            raise WarehouseError(
                f"Cannot create {path}: {getattr(error, 'strerror', error)}. "
                "Check the folder and the free disk space, or give another --db."
            ) from error


def _write_empty(draft: Path) -> None:
    # DuckDB's own newest storage cannot be opened by 1.x clients such as R's.
    with duckdb.connect(draft, config={"storage_compatibility_version": "v1.2.0"}) as connection:
        connection.begin()
        migrate(connection)
        connection.commit()
        connection.execute("checkpoint")


def _move_unless_taken(draft: Path, path: Path) -> None:
    """A rename would replace what another process has just loaded. A link cannot, but not every disk has links."""
    try:
        os.link(draft, path)
    except OSError:
        if not path.exists():
            draft.rename(path)
