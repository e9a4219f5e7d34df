"""What a search chooses among: a split's features after every step, worked out a block at a time."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Columns, Floats, Ints, Texts, slices
from panelhouse.analysis.blocks import LazyMatrix
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.steps import STEPS
from panelhouse.analysis.steps.assay import Assay, Part
from panelhouse.analysis.steps.base import UNCORRECTED, Recipe, Step
from panelhouse.analysis.steps.pipeline import fit_steps, kinds_of, through
from panelhouse.analysis.steps.set_aside import is_constant, set_aside_reasons

_GLANCE = 4
_VALUES_PER_FIT = 500_000


@dataclass(frozen=True)
class Candidates:
    """`places` are their columns in `part`. The marker `steps` were fitted to those that they can change.

    `in_steps` has each candidate's place among those, or -1.
    """

    part: Part
    places: Ints
    recipe: Recipe
    steps: tuple[Step, ...]
    in_steps: Ints

    @classmethod
    def fit(cls, train: Part, places: Ints, is_finite: Bools, recipe: Recipe) -> Self:
        """`is_finite` says which of them have neither a gap nor the logarithm of a zero in any sample."""
        kinds = kinds_of(train.facts, recipe)[1]
        may_have_new_gaps = any(type(step) not in STEPS.built_in for step in train.steps)
        is_changed = ~is_finite | (may_have_new_gaps or any(kind.changes_finite_values for kind in kinds))
        changed = places[is_changed]
        # A step from outside the package is not relied on to learn of each feature apart.
        width = len(places) if recipe.added else _VALUES_PER_FIT // len(train.rows) + 1
        by_block = [fit_steps(kinds, train.columns(changed[b]), recipe, [])[0] for b in slices(len(changed), width)]
        steps = tuple(first.followed_by(others) for first, *others in zip(*by_block, strict=True))
        return cls(train, places, recipe, steps, np.where(is_changed, np.cumsum(is_changed) - 1, -1))

    @classmethod
    def of(cls, ready: Cohort) -> Self:
        """Of samples that have been through the steps."""
        places = np.arange(len(ready.feature_ids))
        recipe = replace(UNCORRECTED, covariates=True, in_model=True)
        return cls(Part(ready, np.arange(len(ready))), places, recipe, (), np.full(len(places), -1))

    def __len__(self) -> int:
        return len(self.places)

    @cached_property
    def facts(self) -> Cohort:
        """The samples without any feature, and with the covariates that are left to the model."""
        return self.recipe.left_to_model(self.part.facts)

    @property
    def feature_ids(self) -> Texts:
        return self.part.cohort.feature_ids[self.places]

    @property
    def matrix(self) -> LazyMatrix:
        return LazyMatrix(len(self.part.rows), len(self), self._read)

    def in_rows(self, rows: Ints) -> Self:
        """Other samples of the cohort, after the same steps."""
        return replace(self, part=replace(self.part, rows=rows))

    def before_marker_steps(self, columns: Columns) -> Cohort:
        return self.part.columns(self.places[np.asarray(columns, dtype=np.intp)])

    def columns(self, columns: Columns) -> Cohort:
        columns = np.asarray(columns, dtype=np.intp)
        feature_ids = self.part.cohort.feature_ids[self.places[columns]]
        return replace(self.facts, feature_ids=feature_ids, values=self._read(columns).T)

    def whole(self) -> Cohort:
        """All of them at once."""
        by_feature = np.empty((len(self), len(self.part.rows)))
        for block, values in self.matrix.blocks():
            by_feature[block] = values
        return replace(self.facts, feature_ids=self.feature_ids, values=by_feature.T)

    def _read(self, columns: Ints) -> Floats:
        block = np.ascontiguousarray(self.part.read(self.places[columns]).T)
        changed = np.flatnonzero(self.in_steps[columns] >= 0) if self.steps else ()
        if len(changed):
            some = slice(None) if len(changed) == len(columns) else changed
            feature_ids = self.part.cohort.feature_ids[self.places[columns[some]]]
            samples = replace(self.part.facts, feature_ids=feature_ids, values=block[some].T)
            steps = [step.columns(self.in_steps[columns[some]]) for step in self.steps]
            block[some] = through(steps, samples).values.T
        return block


def set_aside_in(assay: Assay, split: int, recipe: Recipe, forced: Ints) -> tuple[Ints, Texts]:
    """The places of the offered features that are no candidates in this split, and the reasons.

    A feature without gaps that varies in the first few samples needs no closer look.
    """
    train = Part(assay.offered, np.flatnonzero(assay.is_train[split]))
    is_doubtful = ~assay.is_finite | is_constant(assay.offered.rows(train.rows[:_GLANCE]), recipe)
    is_doubtful[forced] = False
    doubtful = np.flatnonzero(is_doubtful)
    blocks = slices(len(doubtful), _VALUES_PER_FIT // len(train.rows) + 1)
    reasons = np.concatenate(
        [np.empty(0, str), *(set_aside_reasons(train.columns(doubtful[b]), recipe) for b in blocks)]
    )
    return doubtful[reasons != ""], reasons[reasons != ""]
