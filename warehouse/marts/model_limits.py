"""What `score_samples` needs to read and judge a table as `predict` does, as the rows of `int_model_limits`."""

from collections import Counter
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from panelhouse.analysis.locked.documents import from_stored
from panelhouse.analysis.locked.gaps import usual_gaps
from panelhouse.analysis.locked.kinds import other_kind_features
from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.locked.plausibility import plausible_range
from panelhouse.analysis.locked.records import Covariate
from panelhouse.analysis.steps.correct import Correct
from panelhouse.analysis.steps.floor import Floor
from panelhouse.analysis.steps.impute import Impute
from panelhouse.analysis.steps.normalise import Normalise
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.steps.tilt import FREE_TILT
from panelhouse.analysis.vocabulary import Role
from panelhouse.inputs.keys import USUAL_KEYS
from panelhouse.loaders.gaps import BELOW_DETECTION, GAP
from panelhouse.loaders.records import READ_COUNTER
from panelhouse.loaders.tables.vocabulary import fact_pattern

_STEPS_IN_SQL = (Rescale, Normalise, Floor, Correct, Impute)
_LEVEL_NAMES = ("case_mean", "control_mean", "sd", "minimum", "maximum", "n_cases", "n_controls")
_LEVELS = pa.struct(dict.fromkeys(_LEVEL_NAMES, pa.float64()))
_COVARIATE = pa.struct(
    {
        "covariate": pa.string(),
        "role": pa.string(),
        "training_key": pa.string(),
        "usual_keys": pa.string(),
        "lowest": pa.float64(),
        "highest": pa.float64(),
    }
)
_SCHEMA = pa.schema(
    {
        "run_id": pa.int32(),
        "n_features": pa.int32(),
        "largest": pa.float64(),
        "calls_when_shifted": pa.bool_(),
        "value_kind": pa.string(),
        "other_kind_features": pa.int32(),
        "reference": pa.list_(pa.struct({"feature_id": pa.string(), "is_unique": pa.bool_(), "level": pa.float64()})),
        "n_needed": pa.int32(),
        "prior": pa.float64(),
        "free_tilt": pa.float64(),
        "training_levels": pa.list_(_LEVELS),
        "gap_pulls": pa.list_(pa.float64()),
        "gap_levels": _LEVELS,
        "covariates": pa.list_(_COVARIATE),
        "gap_pattern": pa.string(),
        "below_pattern": pa.string(),
        "counter_pattern": pa.string(),
        "fact_pattern": pa.string(),
    }
)


def model_limits(models: Relation) -> pa.Table:
    patterns = {
        "gap_pattern": GAP,
        "below_pattern": BELOW_DETECTION,
        "counter_pattern": READ_COUNTER.pattern,
        "fact_pattern": fact_pattern(),
    }
    rows = []
    for run_id, document in models.select("run_id, document").fetchall():
        model = from_stored(document)
        is_in_sql = model is not None and all(type(step) in _STEPS_IN_SQL for step in model.steps)
        rows.append({"run_id": run_id, **(_limits(model) if model and is_in_sql else {}), **patterns})
    return pa.Table.from_pylist(rows, _SCHEMA) if rows else pa.Table.from_batches([], _SCHEMA)


def _limits(model: LockedModel) -> dict[str, Any]:
    return {
        "n_features": model.origin.n_features,
        "largest": model.origin.largest,
        "calls_when_shifted": model.calls_when_shifted,
        "value_kind": model.origin.value_kind,
        "other_kind_features": other_kind_features(model),
        **_normaliser(model),
        "training_levels": [dict(marker.training) for marker in model.markers],
        **_gaps(model),
        "covariates": [_covariate(each) for each in model.covariates if each.role != Role.BATCH],
    }


def _gaps(model: LockedModel) -> dict[str, Any]:
    usual = usual_gaps(model)
    levels = {name: float(getattr(usual.added, name).item()) for name in _LEVEL_NAMES}
    return {"gap_pulls": usual.pulls.tolist(), "gap_levels": levels}


def _normaliser(model: LockedModel) -> dict[str, Any]:
    """An id matches in any letter case if it `is_unique` that way."""
    step = model.model.pipeline.step(Normalise)
    if step is None:
        return {}
    spellings = Counter(feature.lower() for feature in model.reads.feature_ids)
    reference = []
    for feature, level, is_used in zip(model.reads.feature_ids, step.reference.tolist(), step.is_used, strict=True):
        if is_used:
            reference.append({"feature_id": feature, "is_unique": spellings[feature.lower()] == 1, "level": level})
    return {
        "reference": reference,
        "n_needed": step.n_needed,
        "prior": step.prior,
        "free_tilt": FREE_TILT if step.is_tilted else None,
    }


def _covariate(covariate: Covariate) -> dict[str, Any]:
    usual_keys = USUAL_KEYS.get(covariate.role)
    lowest, highest = plausible_range(covariate)
    return {
        "covariate": covariate.name,
        "role": covariate.role,
        "training_key": covariate.key,
        "usual_keys": usual_keys.pattern if usual_keys else None,
        "lowest": lowest,
        "highest": highest,
    }
