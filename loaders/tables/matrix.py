"""What a format makes of a file, before the sheets are joined to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.choices import Quantity
from panelhouse.loaders.tables.sheets import Facts, Sheet


@dataclass(frozen=True)
class Matrix:
    """`values` is features by samples. `annotation` has a row for each feature, with its id first; ids may repeat.

    `other_names` has, for a sample's id, what else a sheet may call it. `feature_facts` are stored with the
    features, as `facts` are with the samples. `quantity` is None unless the format tells.
    `has_roles` says that --markers and --attributes have already been followed.
    """

    sample_ids: list[str]
    values: NDArray[np.float64]
    facts: Facts
    annotation: Sheet
    notes: tuple[str, ...] = ()
    other_names: dict[str, str] = field(default_factory=dict)
    feature_facts: Facts = field(default_factory=dict)
    controls: frozenset[str] = frozenset()
    quantity: Quantity | None = None
    zero_is_gap: bool = False
    has_roles: bool = False

    @property
    def feature_ids(self) -> list[str]:
        return self.annotation.columns[0]

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def with_features(self, positions: Sequence[int]) -> Self:
        columns = [[column[at] for at in positions] for column in self.annotation.columns]
        return replace(self, values=self.values[list(positions)], annotation=replace(self.annotation, columns=columns))

    def with_samples(self, positions: Sequence[int]) -> Self:
        ids = [self.sample_ids[at] for at in positions]
        return replace(self, sample_ids=ids, values=self.values.take(positions, axis=1))


def numbered(stem: str, count: int) -> list[str]:
    """Ids for what has none, which sort in their order: sample_01, sample_02."""
    return [f"{stem}_{number:0{len(str(count))}}" for number in range(1, count + 1)]
