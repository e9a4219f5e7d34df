"""What a transfer to cases alone, or to controls alone, has to say."""

from dataclasses import dataclass

from panelhouse.analysis.metrics.results import Estimate, Ranged
from panelhouse.analysis.notes import Note
from panelhouse.analysis.vocabulary import Metric


@dataclass(frozen=True)
class OneClassResult(Note):
    """`metric` is the sensitivity or the specificity."""

    train_cohort: str
    left_out: str | None
    metric: Metric
    result: Ranged
    has_shifted: bool
    is_optimistic: bool


def one_class_result(frozen: Estimate) -> OneClassResult:
    metric = Metric.SENSITIVITY if Metric.SENSITIVITY in frozen.metrics.name.tolist() else Metric.SPECIFICITY
    result = frozen.metrics.with_interval(metric)
    return OneClassResult(
        frozen.train_cohort, frozen.stratum, metric, result, frozen.is_uncalibrated, frozen.is_optimistic
    )
