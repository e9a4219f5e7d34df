"""The scale on which a model reads a file, which may hold another kind of values than it was trained on."""

from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.locked.notes import OtherKind
from panelhouse.analysis.steps.scale import WHOLE_ASSAY
from panelhouse.analysis.vocabulary import Scale, ValueKind

FEWEST_GENES = 200


def other_kind_features(model: LockedModel) -> int | None:
    """How many features a file needs to be judged by its own values. None where the model reads all as in training."""
    kind = model.origin.value_kind
    if kind is None or model.origin.n_features < WHOLE_ASSAY:
        return None
    if model.scale == Scale.NONE and kind != ValueKind.LOGARITHMS:
        return None
    return FEWEST_GENES if kind == ValueKind.COUNTS else WHOLE_ASSAY


def other_kind(model: LockedModel, kind: ValueKind, n_features: int) -> OtherKind | None:
    """Present if a whole assay is to be put on the log scale by its own rule."""
    needed, trained_on = other_kind_features(model), model.origin.value_kind
    if needed is None or trained_on is None or n_features < needed:
        return None
    return OtherKind(kind, trained_on) if kind != ValueKind.OTHER and kind.scale != trained_on.scale else None
