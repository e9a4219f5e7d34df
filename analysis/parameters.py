"""Learned numbers that can be cut to some features, and written to a model file."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, ClassVar, Self, get_args, get_type_hints

import numpy as np

from panelhouse.analysis.arrays import Columns, Floats


@dataclass(frozen=True)
class _AsLists:
    """Tells pydantic that an array is nested lists of finite numbers in a file."""

    is_per_feature: bool

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        as_lists = core_schema.plain_serializer_function_ser_schema(lambda array: np.asarray(array).tolist())
        return core_schema.no_info_plain_validator_function(_finite_array, serialization=as_lists)


Numbers = Annotated[Floats, _AsLists(is_per_feature=False)]
PerFeature = Annotated[Floats, _AsLists(is_per_feature=True)]
"""An array with one row for each feature."""


@dataclass(frozen=True)
class Parameters:
    """A frozen dataclass of numbers, texts, tuples, other such dataclasses, `Numbers` and `PerFeature` arrays."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid", "allow_inf_nan": False}

    def columns(self, kept: Columns) -> Self:
        """The same parameters for these features only."""
        rows = np.asarray(kept, dtype=np.intp)
        return replace(self, **{name: getattr(self, name)[rows] for name in _per_feature_fields(type(self))})

    def followed_by(self, others: Sequence[Self]) -> Self:
        """The parameters of several blocks of features as one."""
        names, parts = _per_feature_fields(type(self)), (self, *others)
        return replace(self, **{name: np.concatenate([getattr(part, name) for part in parts]) for name in names})

    def fits(self, n_features: int) -> bool:
        """Whether each `PerFeature` array has this many rows."""
        return all(len(getattr(self, name)) == n_features for name in _per_feature_fields(type(self)))


_PER_FEATURE_FIELDS: dict[type, list[str]] = {}


def _per_feature_fields(kind: Any) -> list[str]:
    if kind not in _PER_FEATURE_FIELDS:
        hints, mark = get_type_hints(kind, include_extras=True), _AsLists(is_per_feature=True)
        _PER_FEATURE_FIELDS[kind] = [field.name for field in fields(kind) if mark in get_args(hints[field.name])]
    return _PER_FEATURE_FIELDS[kind]


def _finite_array(given: Any) -> Floats:
    array = np.asarray(given)
    if array.ndim == 0 or array.dtype.kind not in "fiub" or not np.isfinite(array).all():
        raise ValueError("it must be a list of finite numbers")
    return array.astype(np.float64)
