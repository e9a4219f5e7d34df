"""Rows of the result tables as typed objects."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class StoredMetric:
    """A value with its 95% interval. A search's own score has none."""

    value: float
    ci_low: float | None
    ci_high: float | None

    def __str__(self) -> str:
        return format(self)

    def __format__(self, form: str) -> str:
        """`form` applies to each number."""
        form = form or ".2f"
        if self.ci_low is None or self.ci_high is None:
            return f"{self.value:{form}}"
        between = " to " if self.ci_low < 0 else "-"
        return f"{self.value:{form}} ({self.ci_low:{form}}{between}{self.ci_high:{form}})"


@dataclass(frozen=True)
class StoredEstimate:
    """A row of `estimates`, with its `metrics` by name."""

    run_id: int
    panel: str
    cohort: str
    train_cohort: str
    stratum: str | None
    protocol: str
    classifier: str
    is_corrected: bool
    alignment: str | None
    is_optimistic: bool
    is_confounded: bool
    is_uncalibrated: bool
    is_stale: bool
    metrics: Mapping[str, StoredMetric]


@dataclass(frozen=True)
class StoredFinding:
    """A row of `findings`."""

    cohort: str
    kind: str
    message: str
