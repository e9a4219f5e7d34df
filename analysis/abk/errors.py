"""The two ways in which valid data can have no feature set."""

from panelhouse.analysis.errors import AnalysisError


class NoFeatureSetError(AnalysisError):
    """These samples give no panel. A resampling loop may catch this and go on to the next fold."""


class NoFeatureSurvivesError(NoFeatureSetError):
    """Discretisation found no cut in any feature."""


class InfeasibleRequestError(NoFeatureSetError):
    """No set meets the given alpha, beta and size. The message has the feasible range."""
