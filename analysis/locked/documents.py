"""A locked model to and from the JSON of any format."""

import json
from typing import Any

from panelhouse.analysis.locked.format1 import Format1
from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.steps import STEPS


def as_json(model: LockedModel) -> str:
    """In the current format."""
    return model.model_dump_json(indent=1) + "\n"


def from_document(document: dict[str, Any]) -> LockedModel:
    """From parsed JSON. Raises pydantic's `ValidationError` where it is damaged."""
    if document.get("version") == 1:
        return Format1.model_validate(document).upgraded()
    return LockedModel.model_validate(document)


def from_stored(text: str) -> LockedModel | None:
    """From what `as_json` once gave. None if it has a step that this process has not registered."""
    document = json.loads(text)
    is_known = all(step["step"] in STEPS for step in document.get("steps", ()))
    return from_document(document) if is_known else None
