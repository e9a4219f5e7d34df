"""Finding the attributes that a cohort's definition names, or leaves to be found."""

import re

from panelhouse.errors import WarehouseError, listed, unknown
from panelhouse.rows import column
from panelhouse.store import Connection

_WHOSE = r"(?:(?:patient|donor|subject|participant|sample|reported|biological|baseline) )?"
# Age at onset or at diagnosis is not among them: only cases have one.
_WHEN = r"(?: at (?:[a-z]+ )?(?:death|collection|draw|sampling|visit|exam|baseline|enroll?ment|surgery|biopsy|lp))?"
USUAL_KEYS = {
    "age": re.compile(rf"{_WHOSE}age{_WHEN}(?: (?:in )?(?:years?|yrs?|y|months?|weeks?|days?))?"),
    "sex": re.compile(rf"{_WHOSE}(?:sex|gender)(?: m f| f m| male female)?"),
}


class Keys:
    """The attribute keys of one dataset. A feature's id serves as a key too."""

    def __init__(self, connection: Connection, dataset: str, overridden: set[str], *, remedy: str = "") -> None:
        self._connection = connection
        self._dataset = dataset
        self._remedy = remedy or f"'panelhouse describe {dataset}' shows the attributes with their values."
        query = "select distinct key from sample_attributes where dataset = ?"
        self._known = sorted({*column(connection, query, dataset), *overridden, "sample_id"})

    def has(self, given: str) -> bool:
        key = tidied(given)
        is_feature = "select 1 from ph_raw.dataset_features where dataset = ? and lower(feature_id) = ?"
        return key in self._known or bool(column(self._connection, is_feature, self._dataset, key))

    def named(self, given: str) -> str:
        if self.has(given):
            return tidied(given)
        raise unknown("attribute", given, self._known, remedy=self._remedy)

    def usual(self, fact: str, *, label: str, time: str | None = None) -> str | None:
        """The key under which the dataset has `fact`, which is age or sex, unless that is the label or the time."""
        others = [key for key in self._known if key != time]
        found = [key for key in others if USUAL_KEYS[fact].fullmatch(re.sub(r"[\W_]+", " ", key).strip())]
        if self.named(label) in found:
            return None
        if fact in found:
            return fact
        if len(found) > 1:
            raise WarehouseError(
                f"{self._dataset} has several attributes for {fact}: {listed(found)}. Choose with --{fact}."
            )
        return found[0] if found else None


def tidied(key: str) -> str:
    return " ".join(key.lower().split())
