"""The tables of a warehouse, declared once."""

from panelhouse.schema import estimates, findings, format, inputs, markers, models, panels, runs, studies  # noqa: F401
from panelhouse.schema.declaration import TABLES

__all__ = ["TABLES"]
