"""What the report says of a panel's method. It is stored with the panel, as an added method may since have gone."""

from panelhouse.analysis.methods import METHODS, Method
from panelhouse.analysis.methods.auto import Auto
from panelhouse.report.exhibits import Row
from panelhouse.report.scope import cohorts_of
from panelhouse.report.wording import joined

# The default method has changed since.
_IN_FORMAT_1 = {Auto.name: "by the default method of release 0.1.0, whose model is a shrunken linear discriminant"}


def cohorts(panel: Row) -> str:
    """Those that it is trained on."""
    return joined(cohorts_of(panel))


def description(panel: Row) -> str:
    """It completes "The panel was selected ..."."""
    if panel["method_description"] is None and panel["method"] in _IN_FORMAT_1:
        return _IN_FORMAT_1[panel["method"]]
    return str(_stored(panel, "method_description", "description") or f"by the method {panel['method']}")


def path_measure(panel: Row) -> str:
    return str(_stored(panel, "path_measure", "path_measure"))


def ranking_measure(panel: Row) -> str:
    return str(_stored(panel, "ranking_measure", "ranking_measure"))


def _stored(panel: Row, column: str, attribute: str) -> str | None:
    """The columns are null in panels of warehouse format 1."""
    return panel[column] or getattr(METHODS.get(panel["method"], Method), attribute, None)
