"""What a panel predicts. Folds, shuffles, selection and estimates know an outcome only through `Outcome`."""

from panelhouse.analysis.outcomes.base import Outcome
from panelhouse.analysis.outcomes.two_classes import TwoClasses
from panelhouse.analysis.registry import Registry

OUTCOMES: Registry[Outcome] = Registry("outcome", TwoClasses)

__all__ = ["OUTCOMES", "Outcome", "TwoClasses"]
