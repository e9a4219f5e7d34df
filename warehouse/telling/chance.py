"""When a result counts as better than chance, for headlines and the report alike."""

from panelhouse.analysis.vocabulary import Metric

CHANCE: dict[str, float] = {Metric.C_INDEX: 0.5, Metric.R2: 0.0, Metric.AUC: 0.5, Metric.BALANCED_ACCURACY: 0.5}
"""What a useless model reaches. Balanced accuracy leads only for two classes, where there is no AUC."""


def may_be_chance(metric: str, low: float | None) -> bool:
    """Whether an interval that starts at `low` reaches down to chance."""
    return metric in CHANCE and low is not None and low <= CHANCE[metric]


def lifts_above_chance(metric: str, alone: float, gain_low: float) -> bool:
    """Covariates `alone` can do worse than chance, and to make up for that is no gain."""
    return gain_low > 0 and alone + gain_low > CHANCE[metric]
