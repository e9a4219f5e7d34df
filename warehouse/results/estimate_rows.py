"""The analysis layer's estimates as rows of a run."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from panelhouse.analysis.estimates import curves
from panelhouse.analysis.estimates.results import Estimate, Metrics
from panelhouse.analysis.estimates.transfer import Transfer
from panelhouse.errors import WarehouseError
from panelhouse.results.runs import Run

OPTIMISTIC = " This is optimistic: some of these samples helped to choose or train a panel."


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

    def add(
        self,
        estimate: Estimate,
        *,
        choosers: Collection[str] = (),
        is_confounded: bool = False,
        alignment: str | None = None,
    ) -> None:
        """`choosers` are the samples of the predicted cohort that had a part in choosing the panel."""
        number, predictions = self.run.count("estimates") + 1, estimate.predictions
        row: dict[str, Any] = {
            name: getattr(estimate, name)
            for name in (
                "cohort",
                "train_cohort",
                "stratum",
                "protocol",
                "classifier",
                "is_corrected",
                "is_uncalibrated",
            )
        }
        row["is_optimistic"] = _is_optimistic(estimate, choosers)
        self.run.add("metrics", _metric_columns(estimate.metrics), estimate_id=number)
        if predictions is not None and estimate.confusion is not None:
            is_case = predictions.is_case[np.unique(predictions.sample, return_index=True)[1]]
            row |= asdict(estimate.confusion) | {"n_cases": is_case.sum(), "n_controls": (~is_case).sum()}
            columns = {k: v for k, v in vars(predictions).items() if v is not None and k not in ("sample", "subject")}
            self.run.add("predictions", columns, estimate_id=number)
            if is_case.any() and not is_case.all():
                row["brier_score"] = self._add_curves(estimate, number)
        self.run.add(
            "estimates",
            estimate_id=number,
            panel=self.panel,
            alignment=alignment,
            is_confounded=is_confounded,
            notes=list(estimate.notes),
            **row,
        )

    def add_transfer(
        self,
        transfer: Transfer,
        *,
        prefix: str | None,
        choosers: Collection[str] = (),
        is_confounded: bool = False,
    ) -> None:
        """The frozen estimate and the aligned one. With a `prefix`, the headline becomes a message."""
        self.add(transfer.frozen, choosers=choosers, is_confounded=is_confounded)
        if transfer.aligned is not None:
            self.add(transfer.aligned, choosers=choosers, is_confounded=is_confounded, alignment=transfer.alignment)
        if prefix:
            self.run.messages.append(
                f"{prefix}: {transfer.headline}" + OPTIMISTIC * _is_optimistic(transfer.frozen, choosers)
            )
            self.run.messages += [f"Note: {note}." for note in (transfer.aligned or transfer.frozen).notes]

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
        if (calibration := curves.calibration(estimate)) is None:
            return None
        points = {name: values for name, values in vars(calibration).items() if name != "brier_score"}
        run.add("calibration_points", points, estimate_id=number)
        return calibration.brier_score


def _is_optimistic(estimate: Estimate, choosers: Collection[str]) -> bool:
    """Only a search has no predictions."""
    if estimate.predictions is None:
        return True
    rows = np.unique(estimate.predictions.sample, return_index=True)[1]
    return any(sample in choosers for sample in estimate.predictions.sample_id[rows].tolist())


def _metric_columns(metrics: Metrics) -> dict[str, Any]:
    return {
        "metric": metrics.name,
        "value": metrics.value,
        "ci_low": metrics.ci_low,
        "ci_high": metrics.ci_high,
        "ci_method": metrics.interval,
    }
