"""A locked model for another lab."""

import numpy as np

from panelhouse.analysis.arrays import Bools
from panelhouse.analysis.cohort import Samples
from panelhouse.analysis.cuts import Cut
from panelhouse.analysis.locked.model import LockedModel, Marker
from panelhouse.analysis.locked.records import References
from panelhouse.analysis.locked.scoring import require_readable
from panelhouse.analysis.models.model import require_measured
from panelhouse.analysis.models.references import for_lab
from panelhouse.analysis.steps.offset import Offset


def calibrated(locked: LockedModel, references: Samples, is_case: Bools, record: References) -> LockedModel:
    """With the offsets and fills that `transfer` finds from the same references."""
    model, cut = locked.model, locked.classifier.cut
    require_measured(references, model.pipeline.columns, locked.may_be_blank)
    require_readable(locked, references)
    values = model.pipeline.with_gaps(references)
    class_sizes = locked.origin.n_cases, locked.origin.n_controls
    pipeline = for_lab(model, locked.training, class_sizes, values, is_case, Cut.parse(cut) if cut else None).pipeline
    offset = pipeline.step(Offset)
    assert offset
    counts = np.isfinite(values).sum(axis=0).tolist()
    markers = tuple(_moved(*each) for each in zip(locked.markers, offset.offsets.tolist(), counts, strict=True))
    steps = locked.steps[0], *pipeline.assay_steps, *pipeline.marker_steps
    return locked.model_copy(
        update={"markers": markers, "steps": steps, "calibration": record, "calls_when_shifted": False}
    )


def _moved(marker: Marker, offset: float, n_references: int) -> Marker:
    """A later shift is judged against levels that are only as sure as the references."""
    levels = marker.training
    counts = {"n_cases": min(levels.n_cases, n_references), "n_controls": min(levels.n_controls, n_references)}
    limits = {"lowest": marker.lowest + offset, "highest": marker.highest + offset}
    return marker.model_copy(update=limits | {"training": levels.model_copy(update=counts)})
