"""What is done to values between the assay and the classifier. `pipeline.py` runs the steps, for every caller."""

from panelhouse.analysis.registry import Registry
from panelhouse.analysis.steps.base import Recipe, Step
from panelhouse.analysis.steps.correct import Correct
from panelhouse.analysis.steps.floor import Floor
from panelhouse.analysis.steps.impute import Impute
from panelhouse.analysis.steps.normalise import Normalise
from panelhouse.analysis.steps.offset import Offset
from panelhouse.analysis.steps.quantile import Quantile
from panelhouse.analysis.steps.scale import Rescale

STEPS: Registry[Step] = Registry("step", Rescale, Normalise, Quantile, Floor, Correct, Offset, Impute)

__all__ = ["STEPS", "Recipe", "Step"]
