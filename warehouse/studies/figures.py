"""Published figures, and measuring ours beside them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from panelhouse.errors import WarehouseError
from panelhouse.options.declaration import Options, declared, option
from panelhouse.store import Connection
from panelhouse.studies.keys import checked
from panelhouse.studies.sandbox import Sandbox


@declared
class Published(Options):
    """The keys under `[[published]]`."""

    source: str = option("Where it was published.")
    figure: str = option("What it is a figure of.")
    value: float | dict[str, float] = option("One number, or numbers by label.")
    query: str = option("Gives our number, or rows of label and number.", default="")
    note: str = option("Why ours differs.", default="")


@dataclass(frozen=True)
class Figure:
    """A row of `published_figures`."""

    source: str
    figure: str
    published: float
    measured: float | None
    note: str | None
    query: str | None


def read_published(table: Mapping[str, Any], sandbox: Sandbox) -> Published:
    published = Published(**checked(Published, table))
    if published.query:
        sandbox.require_select(published.query)
    return published


def measure(connection: Connection, published: Published, sandbox: Sandbox) -> list[Figure]:
    """Our value beside each published one; None where the query gives no row for it."""
    values = published.value if isinstance(published.value, dict) else {"": published.value}
    ours = _measured(published, sandbox.rows(connection, published.query)) if published.query else {}
    return [
        Figure(
            published.source,
            f"{published.figure}: {label}" if label else published.figure,
            value,
            ours.get(label),
            published.note or None,
            published.query.strip() or None,
        )
        for label, value in values.items()
    ]


def _measured(published: Published, rows: Sequence[tuple[Any, ...]]) -> dict[str, float | None]:
    """By label, which is empty for a single number."""
    n_labels = 1 if isinstance(published.value, dict) else 0
    ours: dict[str, float | None] = {}
    for *labels, number in rows:
        if len(labels) != n_labels or not isinstance(number, int | float | Decimal | None):
            raise WarehouseError("The 'query' must select a number; or, if 'value' is a table, a label and a number.")
        label = str(labels[0]) if labels else ""
        if label in ours:
            raise WarehouseError(f"The 'query' gives several rows for '{label or published.figure}'. Make it narrower.")
        ours[label] = float(number) if number is not None and math.isfinite(number) else None
    return ours
