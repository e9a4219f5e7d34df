"""The model file: JSON, which is checked field by field and runs no code."""

import json
from pathlib import Path

from pydantic import ValidationError

from panelhouse.analysis.locked.documents import from_document
from panelhouse.analysis.locked.model import FORMAT, VERSION, LockedModel
from panelhouse.errors import WarehouseError
from panelhouse.loaders.locks import is_database

MAX_BYTES = 500_000_000

_REMEDY = "Write one with 'panelhouse export PANEL --output FILE'."


def read_model(path: Path) -> LockedModel:
    if is_database(path):
        raise WarehouseError(f"{path} is a DuckDB database, not a model file. {_REMEDY}")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise WarehouseError(f"{path} is over {MAX_BYTES:,} bytes, which no model is. {_REMEDY}")
        content = path.read_bytes()
    except OSError as error:
        raise WarehouseError(f"Cannot read the model {path}: {error.strerror}. {_REMEDY}") from error
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise WarehouseError(
            f"{path} is not a model file: it is not whole JSON. The model comes first, then the samples. {_REMEDY}"
        ) from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise WarehouseError(f"{path} is not a panelhouse model. {_REMEDY}")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise WarehouseError(
            f"{path} has model format {version}; this release reads up to {VERSION}. Upgrade panelhouse to use it."
        )
    try:
        return from_document(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the model"
        raise WarehouseError(f"{path} is damaged at {place}: {first['msg']}. Export the model again.") from error
