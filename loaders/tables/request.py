"""What the user, a sheet or a fitted model says about a table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from panelhouse.loaders.choices import Orientation, Repeated


@dataclass(frozen=True)
class Request:
    """The options of `read_table`, and the ids of `samples` and `features` that are known from outside the table.

    With `ask`, what is doubtful is refused with a question; without it, it is loaded with a note. `are_whole`
    says that the table was joined from files that have no decimals.
    """

    attributes: Sequence[str] = ()
    columns: Sequence[str] = ()
    markers: Sequence[str] = ()
    long: str | None = None
    orientation: Orientation | None = None
    repeated: Repeated | None = None
    samples: Collection[str] = ()
    features: Collection[str] = ()
    ask: bool = True
    are_whole: bool = False
