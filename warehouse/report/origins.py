"""What the report says of a panel's method. It is stored with the panel, as an added method may since have gone."""

from panelhouse.analysis.methods import METHODS, Method
from panelhouse.report.exhibits import Row


def description(panel: Row) -> str:
    """It completes "The panel was selected ..."."""
    return str(_stored(panel, "method_description", "description") or f"by the method {panel['method']}")


def path_measure(panel: Row) -> str:
    return str(_stored(panel, "path_measure", "path_measure"))


def ranking_measure(panel: Row) -> str:
    return str(_stored(panel, "ranking_measure", "ranking_measure"))


def _stored(panel: Row, column: str, attribute: str) -> str | None:
    """The columns are null in panels of warehouse format 1."""
    return panel[column] or getattr(METHODS.get(panel["method"], Method), attribute, None)
