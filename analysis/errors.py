"""The errors that the analysis layer raises for a request that the data cannot support."""

from collections.abc import Iterable

from panelhouse.analysis.vocabulary import Remedy


class AnalysisError(ValueError):
    """The message names the cause and the remedy, and is shown to the user as it is."""


class RefusalError(AnalysisError):
    """An error whose remedy is an option of a command, which only the warehouse can name."""

    def __init__(self, cause: str, remedy: Remedy) -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy

    def __str__(self) -> str:
        return self.cause


class NoPanelError(AnalysisError):
    """These samples give no panel. A resampling loop may catch this and go on to the next fold."""


def joined(items: Iterable[object], last_by: str = "and") -> str:
    """The items as `a, b and c`."""
    *others, last = [str(item) for item in items] or [""]
    return f"{', '.join(others)} {last_by} {last}" if others else last
