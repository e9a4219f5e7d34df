"""`word(note)`. Each module of this package registers the sentences of one subject."""

from functools import singledispatch

from panelhouse.analysis.notes import Note


@singledispatch
def word(note: Note) -> str:
    """The note as users read it."""
    raise TypeError(f"No sentence is registered for {type(note).__name__}.")
