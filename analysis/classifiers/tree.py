"""The binary tree that J48, PART, LMT, NBTree and M5 all grow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints


@dataclass(frozen=True, slots=True)
class Split:
    """Values up to the threshold go to the first child, and the others to the second."""

    feature: int
    threshold: float

    def divide(self, values: Floats, rows: Ints) -> tuple[Ints, Ints]:
        is_low = values[:, self.feature][rows] <= self.threshold
        return rows[is_low], rows[~is_low]


@dataclass(slots=True, eq=False)
class Node:
    """A leaf, unless it has a split. `model` is whatever its kind of tree predicts with."""

    size: int
    model: Any
    split: Split | None = None
    children: tuple["Node", ...] = ()

    def cut(self) -> None:
        """Make this node a leaf."""
        self.split, self.children = None, ()

    def nodes(self) -> Iterator["Node"]:
        """This node and all below it, parents first."""
        yield self
        for child in self.children:
            yield from child.nodes()

    def branches(self, values: Floats, rows: Ints) -> Iterator[tuple["Node", Ints]]:
        """Each child, with those of `rows` that go to it."""
        return zip(self.children, self.split.divide(values, rows) if self.split else (), strict=True)

    def route(self, values: Floats, rows: Ints) -> Iterator[tuple["Node", Ints]]:
        """Each leaf that some of `rows` reach, with those rows."""
        pending = [(self, rows)]
        while pending:
            node, rows = pending.pop()
            if not node.split:
                yield node, rows
            elif len(rows):
                pending += node.branches(values, rows)

    def predict(self, values: Floats, answer: Callable[[Any, Floats], Floats] | None = None) -> Floats:
        """`answer(model, samples)` in the leaf that each sample reaches; by default the model is the answer."""
        answers = np.empty(len(values))
        for leaf, rows in self.route(values, np.arange(len(values))):
            answers[rows] = answer(leaf.model, values[rows]) if answer else leaf.model
        return answers
