"""The analysis layer's estimates as rows of a run."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from panelhouse.analysis.metrics import curves
from panelhouse.analysis.metrics.results import AddedValue, Estimate, Metrics, PredictionRows, of_the_call
from panelhouse.analysis.metrics.several_classes import ClassConfusion, ClassMetrics, ClassRoc
from panelhouse.analysis.metrics.survival import RiskCalibration, SurvivalCurves
from panelhouse.errors import WarehouseError
from panelhouse.results.runs import Run
from panelhouse.wording import word

_STORED_AS_THEY_ARE = (
    "cohort",
    "train_cohort",
    "stratum",
    "protocol",
    "classifier",
    "alignment",
    "is_corrected",
    "is_optimistic",
    "is_confounded",
    "is_uncalibrated",
    "outcome",
    "horizon",
)
_TABLES: dict[type, str] = {
    SurvivalCurves: "survival_curves",
    RiskCalibration: "calibration_points",
    ClassMetrics: "class_metrics",
    ClassConfusion: "class_confusions",
    ClassRoc: "class_roc_points",
}


@dataclass(frozen=True)
class EstimateWriter:
    """Adds one panel's estimates to a run, with sensitivity at `specificity` and PPV and NPV at `prevalence`."""

    run: Run
    panel: str
    specificity: float
    prevalence: float | None

    def __post_init__(self) -> None:
        for name, share in (("specificity", self.specificity), ("prevalence", self.prevalence)):
            if share is not None and not 0 < share < 1:
                raise WarehouseError(f"--{name} must be a fraction between 0 and 1, such as 0.9, not {share:g}.")

    def add(self, estimate: Estimate, *, with_predictions: bool = True) -> None:
        number = self.run.count("estimates") + 1
        predictions = estimate.predictions
        row: dict[str, Any] = {name: getattr(estimate, name) for name in _STORED_AS_THEY_ARE}
        self.run.add("metrics", _metric_columns(estimate.metrics), estimate_id=number)
        if predictions is not None:
            once = np.unique(predictions.sample, return_index=True)[1]
            row["n_samples"] = len(once)
            if len(predictions.is_case):
                row |= {"n_cases": predictions.is_case[once].sum(), "n_controls": (~predictions.is_case[once]).sum()}
            if with_predictions:
                self.run.add("predictions", _prediction_columns(predictions, estimate.groups), estimate_id=number)
                for rows in estimate.kept_predictions:
                    self.run.add_kept(rows, estimate_id=number)
        if estimate.confusion is not None:
            row |= asdict(estimate.confusion)
            if row["n_cases"] and row["n_controls"]:
                row["brier_score"] = self._add_curves(estimate, number)
        for table in estimate.tables:
            self.run.add(_TABLES[type(table)], vars(table), estimate_id=number)
        notes = [word(note) for note in estimate.notes]
        self.run.add("estimates", estimate_id=number, panel=self.panel, notes=notes, **row)
        if estimate.added_value:
            self._add_gain(estimate, estimate.added_value, number)

    def keep(self, batch: Estimate) -> object:
        """Move the predictions of a batch of repeats out of memory."""
        assert batch.predictions is not None
        return self.run.keep("predictions", _prediction_columns(batch.predictions, batch.groups))

    def _add_gain(self, estimate: Estimate, added: AddedValue, number: int) -> None:
        """The two models are estimates of their own, but a transfer's `predictions` are the panel's alone."""
        keys = {name: getattr(estimate, name) for name in ("cohort", "train_cohort", "stratum", "is_confounded")}
        combined = replace(added.combined, is_optimistic=estimate.is_optimistic)
        for each in (added.covariates_only, combined):
            self.add(replace(each, **keys), with_predictions=not estimate.protocol.is_frozen)
        self.run.add(
            "added_value",
            estimate_id=number,
            covariates=list(added.covariates),
            metric=added.metric,
            covariates_only=added.covariates_only.metrics[added.metric],
            combined=added.combined.metrics[added.metric],
            gain=added.gain,
            ci_low=added.ci_low,
            ci_high=added.ci_high,
            p_value=added.p_value,
        )

    def _add_curves(self, estimate: Estimate, number: int) -> float | None:
        """Returns the Brier score."""
        run = self.run
        if estimate.roc is not None:
            run.add("roc_points", vars(estimate.roc), estimate_id=number)
            at = curves.sensitivity_at(estimate, self.specificity)
            run.add("operating_points", _metric_columns(at), estimate_id=number, specificity=self.specificity)
        if self.prevalence is not None:
            at = curves.predictive_values(estimate, self.prevalence)
            run.add("operating_points", _metric_columns(at), estimate_id=number, prevalence=self.prevalence)
        run.add("decision_curves", vars(curves.decision_curve(estimate)), estimate_id=number)
        calibration = curves.calibration(estimate)
        if calibration is None:
            return None
        points = {name: values for name, values in vars(calibration).items() if name != "brier_score"}
        run.add("calibration_points", points, estimate_id=number)
        return calibration.brier_score


def _prediction_columns(predictions: PredictionRows, classes: tuple[str, ...]) -> dict[str, Any]:
    columns = vars(predictions) | dict(predictions.details)
    if predictions.score.ndim > 1:
        columns["score"], columns["probability"] = of_the_call(predictions.score, predictions.details, classes)
        columns["class_probabilities"] = columns["class_probabilities"].tolist()
    unstored = ("sample", "subject", "details")
    return {name: cells for name, cells in columns.items() if name not in unstored and cells is not None and len(cells)}


def _metric_columns(metrics: Metrics) -> dict[str, Any]:
    return {
        "metric": metrics.name,
        "value": metrics.value,
        "ci_low": metrics.ci_low,
        "ci_high": metrics.ci_high,
        "ci_method": metrics.interval,
    }
