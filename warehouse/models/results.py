"""What `export` and `predict` return."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from panelhouse.analysis.errors import joined
from panelhouse.analysis.links import Hazard, Softmax
from panelhouse.analysis.locked.model import NOTICE, LockedModel
from panelhouse.analysis.steps.offset import Offset
from panelhouse.display import Block, Picture, Shown, Table
from panelhouse.telling.phrases import counted, cut_at, first_few, marker_list, marker_names

if TYPE_CHECKING:
    import pandas as pd

SHOWN_ROWS = 200
SHOWN_ROWS_IF_SAVED = 10


def _genes(model: LockedModel) -> list[str]:
    return ["/".join(marker.genes) for marker in model.markers]


def _summary(model: LockedModel) -> str:
    origin = model.origin
    members = marker_list(model.feature_ids, _genes(model))
    corrected = f", corrected for {', '.join(each.name for each in model.covariates)}" if model.covariates else ""
    return (
        f"Panel {origin.panel}: {model.classifier.name} on {members}{corrected}. Trained on "
        f"{_samples(model)} of {first_few(origin.cohorts)}."
    )


def _calibration(model: LockedModel) -> str:
    lab = model.calibration
    if lab is None:
        return ""
    counts = {"control": lab.n_controls, "case": lab.n_cases}
    return f"Calibrated on {' and '.join(counted(n, role) for role, n in counts.items() if n)} of {lab.source}."


def _offsets(model: LockedModel) -> Block:
    """What calibrating has changed, in each marker's training standard deviations too."""
    names = marker_names(model.feature_ids, _genes(model))
    for step in model.steps:
        if isinstance(step, Offset):
            rows = [
                (name, f"{offset:+z.2f}", f"{offset / marker.training.sd:+z.2f}" if marker.training.sd else None)
                for name, marker, offset in zip(names, model.markers, step.offsets, strict=True)
            ]
            return Table(("marker", "offset of this lab", "in SDs"), rows)
    return ""


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _samples(model: LockedModel) -> str:
    origin = model.origin
    cases, controls = ", ".join(origin.case_labels), ", ".join(origin.control_labels)
    if model.classifier.formula.link:
        return f"{origin.n_samples} samples" + (f" with {origin.n_cases} events ({cases})" if cases else "")
    return f"{origin.n_cases} cases ({cases}) and {origin.n_controls} controls ({controls})"


def _meaning(model: LockedModel) -> str:
    formula, key = model.classifier.formula, model.origin.outcome_key
    link = formula.link
    if isinstance(link, Hazard):
        return f"The score is a log hazard ratio, and the probability that of an event by {key} = {link.horizon:g}."
    if isinstance(link, Softmax):
        return f"It calls {', '.join(link.classes)} as if they were equally common; probabilities are at their shares."
    if link:
        return f"The score is the predicted {key}."
    return cut_at(formula.threshold, model.classifier.cut, is_log_odds=formula.is_log_odds)


@dataclass(frozen=True, repr=False)
class Exported(Shown):
    """A model, and the file that it was written to."""

    path: Path
    model: LockedModel

    def blocks(self) -> Iterator[Block]:
        yield _lines(_calibration(self.model), _summary(self.model), _meaning(self.model))
        yield _offsets(self.model)
        yield f"Wrote {self.path}. {NOTICE}"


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
        limit = SHOWN_ROWS_IF_SAVED if self.output else SHOWN_ROWS
        columns = self.table.to_pydict()
        calls = columns.get("predicted_group")
        if "predicted_case" in columns:
            calls = [{True: "case", False: "control"}.get(call) for call in columns["predicted_case"]]
        yield _lines(_tally(columns["score"], calls or []), *self.messages)
        shown = {name: [_rounded(cell) for cell in cells[:limit]] for name, cells in columns.items()}
        if calls and "predicted_case" in shown:
            shown["predicted_case"] = list(calls[:limit])
        yield Table.of_columns(
            {"predicted" if name == "predicted_case" else name: cells for name, cells in shown.items()}
        )
        if self.table.num_rows > limit:
            rest = "The file has all." if self.output else "--output FILE gets all."
            yield f"These are the first {limit} of {self.table.num_rows:,} samples. {rest}"
        model, written = self.model, f"Wrote {self.output}. {NOTICE}" if self.output else NOTICE
        yield _lines(_summary(model), _calibration(model), _meaning(model), written)

    def pictures(self) -> Iterator[Picture]:
        from panelhouse.telling.pictures import of_scores  # matplotlib

        scores, formula = self.table["score"].drop_null().to_pylist(), self.model.classifier.formula
        has_calls = not formula.link and self.table["predicted_case"].null_count < self.table.num_rows
        if scores:
            yield of_scores(scores, formula.threshold if has_calls else None, f"Score of {self.model.origin.panel}")


def _tally(scores: Sequence[float | None], calls: Sequence[str | None]) -> str:
    scored = [score for score in scores if score is not None]
    of_all = f" of {len(scores):,}" if len(scored) < len(scores) else ""
    said = f"Scored {counted(len(scored), 'sample')}{of_all}"
    counts = Counter(filter(None, calls))
    if counts:
        return f"{said}: {joined(f'{n:,} called {call}' for call, n in sorted(counts.items()))}."
    return f"{said}, from {min(scored):.3g} to {max(scored):.3g}." if len(scored) > 1 else f"{said}."


def _rounded(cell: object) -> object:
    return Decimal(f"{cell:z.3f}") if isinstance(cell, float) else cell
