"""What a dry run shows of a dataset."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from panelhouse.display import Block, Table
from panelhouse.errors import listed
from panelhouse.inputs.slots import Loaded
from panelhouse.loaders.records import Dataset

_SAMPLES, _ATTRIBUTES, _FEATURES = 6, 3, 5


@dataclass(frozen=True)
class Previewed(Loaded):
    """`corner` has the first samples, with their first attributes and values. `keys` are all the attributes."""

    corner: Table | None = None
    keys: tuple[str, ...] = ()

    def blocks(self) -> Iterable[Block]:
        keys = f"Attributes: {listed(self.keys, limit=40) or 'none'}."
        yield "\n".join([f"Would load {self.kind} {self.name}: {self.summary}.", *self.notes, keys])
        yield self.corner or ""
        yield "Nothing was stored."


def corner_of(dataset: Dataset) -> tuple[Table, tuple[str, ...]]:
    """The corner, and the keys of all attributes."""
    ids, keys, values = dataset.attributes.to_pydict().values()
    facts = dict(zip(zip(ids, keys, strict=True), values, strict=True))
    distinct = tuple(dict.fromkeys(keys))
    shown = [key for key in distinct if key != "title"][:_ATTRIBUTES]
    rows = [
        [id_, *(facts.get((id_, key)) for key in shown), *map(_cell, dataset.values[:_FEATURES, at].tolist())]
        for at, id_ in enumerate(dataset.sample_ids[:_SAMPLES])
    ]
    return Table(["sample_id", *shown, *(id_[:30] for id_ in dataset.feature_ids[:_FEATURES])], rows), distinct


def _cell(value: float) -> float | str | None:
    if np.isnan(value):
        return None
    return "low" if np.isinf(value) else value
