"""Steps in their order: those that need the whole assay, the cut to some features, and the steps for those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from panelhouse.analysis.arrays import Bools, Columns, Floats, Ints
from panelhouse.analysis.cohort import Cohort, Samples, Some
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.notes import Note
from panelhouse.analysis.steps import STEPS
from panelhouse.analysis.steps.base import CORRECTED, Recipe, SplitStep, Step
from panelhouse.analysis.steps.impute import Impute, filled_in_splits, settled
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.vocabulary import Imputation

Kind = TypeVar("Kind", bound=Step)


@dataclass(frozen=True)
class Pipeline:
    """Fitted steps. They take samples with the columns of the training cohort, which `Rescale` made at reading.

    `columns` are those that `marker_steps` work on. The last of these fills the gaps.
    """

    assay_steps: tuple[Step, ...]
    columns: Ints
    marker_steps: tuple[Step, ...]

    def markers(self, samples: Some) -> Some:
        """The samples after the steps for the whole assay, cut to `columns`."""
        return _cut(self.assay_steps, samples, self.columns)

    def with_gaps(self, samples: Samples) -> Floats:
        """The values after every step but the last."""
        return through(self.marker_steps[:-1], self.markers(samples)).values

    def apply(self, samples: Samples) -> Floats:
        """What a selector or classifier receives."""
        return through(self.marker_steps, self.markers(samples)).values

    def notes(self, samples: Samples) -> tuple[Note, ...]:
        """What the steps have to assume about these samples."""
        of_assay = [note for step in self.assay_steps for note in step.notes(samples)]
        markers = samples.columns(self.columns)
        return (*of_assay, *(note for step in self.marker_steps for note in step.notes(markers)))

    def is_normalised(self, samples: Samples) -> Bools:
        """Which samples a step brings to the training level."""
        is_normalised = np.zeros(len(samples), dtype=bool)
        for step in self.assay_steps:
            is_normalised |= step.is_normalised(samples)
        return is_normalised

    def then(self, step: Step) -> Self:
        """With one more step before the gaps are filled."""
        return replace(self, marker_steps=(*self.marker_steps[:-1], step, self.marker_steps[-1]))

    def step(self, kind: type[Kind]) -> Kind | None:
        """The fitted step of this kind, if there is one."""
        return next((step for step in (*self.assay_steps, *self.marker_steps) if isinstance(step, kind)), None)


def fit_pipeline(train: Cohort, columns: Columns | None = None, recipe: Recipe = CORRECTED) -> tuple[Pipeline, Cohort]:
    """The steps for these columns (by default all), and the training samples after them."""
    recipe = settled(train, recipe)
    of_assay, of_markers = steps_for(train, recipe)
    kept = np.arange(len(train.feature_ids)) if columns is None else np.asarray(columns, dtype=np.intp)
    assay_steps, train = fit_steps(of_assay, train, recipe, None if columns is None else kept)
    marker_steps, train = fit_steps(of_markers, train, recipe)
    return Pipeline(assay_steps, kept, marker_steps), recipe.left_to_model(train)


def whole_assay_done(cohort: Cohort, recipe: Recipe) -> Cohort:
    """The cohort after the steps for the whole assay."""
    return fit_steps(steps_for(cohort, recipe)[0], cohort, recipe)[1]


def in_splits(cohort: Cohort, panel: Columns, is_train: Bools, recipe: Recipe) -> Floats:
    """Splits by samples by markers: the pipeline fitted on each split's training samples, and applied to all."""
    of_assay, of_markers = steps_for(cohort, recipe)
    markers = cohort.columns(panel)
    if of_assay:
        values = _panel_in_splits(of_assay, cohort, panel, is_train, recipe)
    else:
        values = np.broadcast_to(np.ascontiguousarray(markers.values.T), (len(is_train), len(panel), len(cohort)))
    for kind in of_markers[:-1]:
        values = kind.in_splits(values, markers, is_train, recipe)
    values = filled_in_splits(values, markers, cohort, is_train, recipe)
    return np.array(values.transpose(0, 2, 1), order="C")


def steps_for(train: Cohort, recipe: Recipe) -> tuple[list[type[Step]], list[type[Step]]]:
    """The kinds of step that are fitted to this cohort: those for the whole assay, and the others."""
    return kinds_of(train, recipe.for_cohort(train))


def kinds_of(train: Cohort, recipe: Recipe) -> tuple[list[type[Step]], list[type[Step]]]:
    """The same where the recipe's added steps are known to apply, so that `train` needs no features."""
    built_in = [kind for kind in STEPS.built_in if kind not in (Rescale, Impute) and kind.applies(train, recipe)]
    kinds: list[type[Step]] = [*built_in, *recipe.added, Impute]
    return [kind for kind in kinds if kind.needs_whole_assay], [kind for kind in kinds if not kind.needs_whole_assay]


def sentences(train: Cohort, recipe: Recipe) -> dict[str, str]:
    """For the methods text, by the name of each step that changes something."""
    of_assay, of_markers = steps_for(train, recipe)
    kinds: list[type[Step]] = [Rescale, *of_assay, *of_markers]
    said = {kind.name: kind.sentence(train, recipe) for kind in kinds}
    return {name: sentence for name, sentence in said.items() if sentence}


def needed_columns(train: Cohort, panel: Columns, recipe: Recipe) -> tuple[Ints, Ints]:
    """The columns that fitting a model of this panel has to read, and the panel's places among them."""
    judges_gaps = recipe.impute == Imputation.AUTO and np.isnan(train.values).any()
    if judges_gaps or steps_for(train, recipe)[0]:
        return np.arange(len(train.feature_ids)), np.asarray(panel, dtype=np.intp)
    return np.asarray(panel, dtype=np.intp), np.arange(len(panel))


def fit_in_splits(
    kinds: Sequence[type[Step]], cohort: Cohort, columns: Ints, is_train: Bools, recipe: Recipe
) -> list[SplitStep] | None:
    """The steps for the whole assay in every split, if there is a quick way to them."""
    return kinds[0].fit_splits(cohort, columns, is_train, recipe) if len(kinds) == 1 else None


def _panel_in_splits(
    kinds: Sequence[type[Step]], cohort: Cohort, panel: Columns, is_train: Bools, recipe: Recipe
) -> Floats:
    quick = fit_in_splits(kinds, cohort, np.asarray(panel, dtype=np.intp), is_train, recipe)
    if quick is not None:
        markers, rows, places = cohort.values[:, panel], np.arange(len(cohort)), np.arange(len(panel))
        return np.array([each.adjust(markers.copy(), rows, places).T for each in quick])
    fitted = (fit_steps(kinds, cohort.rows(rows), recipe, panel)[0] for rows in is_train)
    return np.array([_cut(steps, cohort, panel).values.T for steps in fitted])


def fit_steps(
    kinds: Sequence[type[Step]], train: Cohort, recipe: Recipe, columns: Columns | None = None
) -> tuple[tuple[Step, ...], Cohort]:
    """These kinds of step fitted in turn, and these columns of the training samples after them."""
    steps: list[Step] = []
    for kind in kinds:
        train = through(steps[-1:], train)
        steps.append(kind.fit(train, recipe))
    return tuple(steps), through(steps[-1:], train) if columns is None else _cut(steps[-1:], train, columns)


def _cut(steps: Sequence[Step], samples: Some, columns: Columns) -> Some:
    """These columns after the steps. The last step is spared the others where it can do without them."""
    if not len(columns):
        return samples.columns([])
    if not steps or type(steps[-1]).apply_to is Step.apply_to:
        return through(steps, samples).columns(columns)
    kept = np.asarray(columns, dtype=np.intp)
    values = steps[-1].apply_to(through(steps[:-1], samples), kept)
    return replace(samples, feature_ids=samples.feature_ids[kept], values=values)


def through(steps: Sequence[Step], samples: Some) -> Some:
    """The samples after these steps."""
    for step in steps:
        values = step.apply(samples)
        if np.shape(values) != samples.values.shape:
            raise AnalysisError(
                f"The step {step.name} turned values of shape {samples.values.shape} into {np.shape(values)}. "
                "Its `apply` must return one value for each sample and feature."
            )
        samples = samples.with_values(values)
    return samples


NO_STEPS = Pipeline((), np.empty(0, np.intp), ())
"""For a model whose values come from `in_splits`."""
