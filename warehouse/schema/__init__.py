"""The tables of a warehouse, declared once."""

from panelhouse.schema import estimates, findings, inputs, models, panels, runs, studies  # noqa: F401 (declarations)
from panelhouse.schema.declaration import TABLES

__all__ = ["TABLES"]
