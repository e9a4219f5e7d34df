"""The tables of a warehouse, declared once."""

from panelhouse.schema import (  # noqa: F401
    equations,
    estimates,
    findings,
    format,
    inputs,
    markers,
    models,
    outcomes,
    panels,
    quality,
    runs,
    studies,
)
from panelhouse.schema.declaration import TABLES

__all__ = ["TABLES"]
