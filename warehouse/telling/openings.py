"""The fixed words with which parts of a message begin. Messages are stored whole, and taken apart at these."""

SHIFTED = "Levels have shifted since training"
"""The last part of a headline, which explains the mark `uncalibrated`."""

MORAL = "A marker of"
"""The last part of a finding of confounding, which says what that means."""

OPTIMISTIC = "is optimistic:"
INSEPARABLE = "cannot separate the disease from"


def parted(message: str, opening: str) -> tuple[str, str]:
    """A message up to the sentence that has this opening, and from there on."""
    before, found, after = message.partition(f" {opening}")
    return before, f"{found}{after}".strip()
