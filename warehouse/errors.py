"""The error that the warehouse raises for a request that it refuses."""

from collections.abc import Iterable
from difflib import get_close_matches


class WarehouseError(ValueError):
    """The message names the cause and the remedy, and is shown to the user as it is."""


def listed(names: Iterable[object], *, limit: int = 12) -> str:
    """Quoted names for a message, cut short after `limit`."""
    quoted = [f"'{name}'" for name in names]
    more = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + more


def unknown(what: str, name: str, known: Iterable[str], *, remedy: str = "") -> WarehouseError:
    """The error for a name that is not among `known`, with the near ones or else all of them."""
    by_folded = {candidate.casefold(): candidate for candidate in sorted(known)}
    near = get_close_matches(name.casefold(), by_folded, n=5)
    if near:
        hint = f"Did you mean {listed(by_folded[match] for match in near)}?"
    else:
        hint = f"There are: {listed(by_folded.values())}." if by_folded else "There is none yet."
    return WarehouseError(f"Unknown {what} '{name}'. {hint} {remedy}".strip())


def one_of(what: str, value: str, allowed: Iterable[str]) -> str:
    """`value` in lower case, if it is allowed."""
    choices = list(allowed)
    if value.lower() not in choices:
        raise WarehouseError(f"Unknown {what} '{value}'. Choose one of {listed(choices)}.")
    return value.lower()
