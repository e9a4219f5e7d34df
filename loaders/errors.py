"""The error that loaders raise for input that they refuse."""

from collections.abc import Sequence


class LoadError(ValueError):
    """The message names the file, the place and the remedy, and is shown to the user as it is."""


def listed(names: Sequence[str], most: int = 12) -> str:
    """Some names, for a message."""
    shown = ", ".join(f"'{name[:60]}'" for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
