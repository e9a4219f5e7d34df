"""The two ways in which valid data can have no feature set."""

from panelhouse.analysis.errors import NoPanelError


class NoFeatureSurvivesError(NoPanelError):
    """Discretisation found no cut in any feature."""


class InfeasibleRequestError(NoPanelError):
    """No set meets the given alpha, beta and size. The message has the feasible range."""
