"""Writing a study file to start from."""

from pathlib import Path

from panelhouse.errors import WarehouseError
from panelhouse.options.shared import as_path
from panelhouse.options.studies import InitOptions
from panelhouse.store import Store


def init(store: Store, options: InitOptions) -> Path:
    """Write a commented study to edit. An existing file is never overwritten.

    Returns
    -------
    Path
        The file that was written.

    Examples
    --------
    >>> warehouse.init("arthritis.toml")
    """
    path = as_path(options.file)
    try:
        with path.open("xb") as new:
            new.write(Path(__file__).with_name("starter.toml").read_bytes())
    except OSError as error:
        raise WarehouseError(f"Cannot create {path}: {error.strerror}. Give another name.") from None
    return path
