"""An analysis warehouse for biomarker discovery."""

from panelhouse.api import Warehouse
from panelhouse.errors import WarehouseError

__all__ = ["Warehouse", "WarehouseError"]
