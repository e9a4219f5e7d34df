"""The error that loaders raise for input that they refuse."""


class LoadError(ValueError):
    """The message names the file, the place and the remedy, and is shown to the user as it is."""
