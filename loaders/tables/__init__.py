"""Tables as people keep them and as assay software writes them."""

from panelhouse.loaders.tables.overrides import read_overrides
from panelhouse.loaders.tables.reader import read_table

__all__ = ["read_overrides", "read_table"]
