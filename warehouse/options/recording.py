"""An option's value as provenance keeps it."""

import os
from collections.abc import Mapping
from typing import Any

from panelhouse.analysis.spelling import in_full, is_array


def recorded(value: Any) -> Any:
    """A value that JSON can hold. An estimator, or anything else that it cannot, is written out as text."""
    if isinstance(value, str):
        return str(value)  # of an enum's member, its text
    if isinstance(value, int | float | None):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(key): recorded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [recorded(each) for each in value]
    if is_array(value):
        return recorded(value.tolist())
    return in_full(value)
