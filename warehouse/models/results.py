"""What `export` and `predict` return."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from panelhouse.analysis.links import Hazard, Softmax
from panelhouse.analysis.locked.model import NOTICE, LockedModel
from panelhouse.display import Block, Shown, Table

if TYPE_CHECKING:
    import pandas as pd

SHOWN_ROWS = 200
SHOWN_ROWS_IF_SAVED = 20


def _summary(model: LockedModel) -> str:
    origin = model.origin
    corrected = f", corrected for {', '.join(each.name for each in model.covariates)}" if model.covariates else ""
    lab = model.calibration
    calibrated = f" Calibrated on {lab.n_controls} controls and {lab.n_cases} cases of {lab.source}." if lab else ""
    return (
        f"Panel {origin.panel}: {model.classifier.name} on a panel of {len(model.markers)}{corrected}. Trained on "
        f"{_samples(model)} of {'+'.join(origin.cohorts)}.{calibrated}{_meaning(model)}"
    )


def _samples(model: LockedModel) -> str:
    origin = model.origin
    cases, controls = ", ".join(origin.case_labels), ", ".join(origin.control_labels)
    if model.classifier.formula.link:
        return f"{origin.n_samples} samples" + (f" with {origin.n_cases} events ({cases})" if cases else "")
    return f"{origin.n_cases} cases ({cases}) and {origin.n_controls} controls ({controls})"


def _meaning(model: LockedModel) -> str:
    link, key = model.classifier.formula.link, model.origin.outcome_key
    if isinstance(link, Hazard):
        return f" The score is a log hazard ratio, and the probability that of an event by {key} = {link.horizon:g}."
    if isinstance(link, Softmax):
        return f" It calls {', '.join(link.classes)} as if they were equally common; probabilities are at their shares."
    return f" The score is the predicted {key}." if link else ""


@dataclass(frozen=True, repr=False)
class Exported(Shown):
    """A model, and the file that it was written to."""

    path: Path
    model: LockedModel

    def blocks(self) -> Iterator[Block]:
        yield f"{_summary(self.model)}\nWrote {self.path}. {NOTICE}"


@dataclass(frozen=True, repr=False)
class Predictions(Shown):
    """`table` has sample_id, score, probability, predicted_case and note. `run_id` is None from a model file.

    Other outcomes have no predicted_case. A time has predicted_group, and several classes have probability_NAME too.
    """

    model: LockedModel
    table: pa.Table
    messages: tuple[str, ...]
    run_id: int | None
    output: Path | None

    @property
    def frame(self) -> "pd.DataFrame":
        """Convert `table` for pandas.

        Returns
        -------
        pandas.DataFrame
            One row for each sample.

        Examples
        --------
        >>> warehouse.predict("plasma3.json", "new.csv").frame.set_index("sample_id").score
        """
        return self.table.to_pandas()

    def blocks(self) -> Iterator[Block]:
        yield _summary(self.model)
        limit = SHOWN_ROWS_IF_SAVED if self.output else SHOWN_ROWS
        columns = self.table.slice(0, limit).to_pydict()
        if calls := columns.get("predicted_case"):
            columns["predicted_case"] = [{True: "case", False: "control"}.get(call) for call in calls]
        shown = {
            "predicted" if name == "predicted_case" else name: cells
            for name, cells in columns.items()
            if set(cells) != {None}
        }
        yield Table(list(shown), list(zip(*shown.values(), strict=True)))
        if self.table.num_rows > limit:
            rest = "The file has all." if self.output else "--output FILE gets all."
            yield f"These are the first {limit} of {self.table.num_rows:,} samples. {rest}"
        yield "\n".join([*self.messages, f"Wrote {self.output}. {NOTICE}" if self.output else NOTICE])
