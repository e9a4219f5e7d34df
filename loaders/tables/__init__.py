"""Tables as people keep them: either way round, with attributes beside the values."""

from panelhouse.loaders.tables.orientation import Orientation
from panelhouse.loaders.tables.overrides import read_overrides
from panelhouse.loaders.tables.reader import read_table

__all__ = ["Orientation", "read_overrides", "read_table"]
