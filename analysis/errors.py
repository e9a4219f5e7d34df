"""The error that the analysis layer raises for a request that the data cannot support."""


class AnalysisError(ValueError):
    """The message names the cause and the remedy, and is shown to the user as it is."""
