"""What a panel predicts. Folds, shuffles, selection and estimates know an outcome only through `Outcome`."""

from panelhouse.analysis.outcomes.base import Outcome
from panelhouse.analysis.outcomes.number import Number
from panelhouse.analysis.outcomes.several_classes import SeveralClasses
from panelhouse.analysis.outcomes.time_to_event import TimeToEvent
from panelhouse.analysis.outcomes.two_classes import TwoClasses
from panelhouse.analysis.registry import Registry

OUTCOMES: Registry[Outcome] = Registry("outcome", TwoClasses, TimeToEvent, Number, SeveralClasses)

__all__ = ["OUTCOMES", "Number", "Outcome", "SeveralClasses", "TimeToEvent", "TwoClasses"]
