"""A stored panel set up for testing: its training samples, the cohort to predict, and who has seen what."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from panelhouse import names
from panelhouse.analysis.arrays import Bools
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.validation import Trial
from panelhouse.commands.job import Job
from panelhouse.commands.matching import Group, match, projected, require_all
from panelhouse.commands.panel_rows import PanelDefinition, read_definition
from panelhouse.commands.training import Training, compare_scales, linked, on_scale_of, related, training_set
from panelhouse.errors import WarehouseError
from panelhouse.marts.arrays import Stored
from panelhouse.notes import CovariateUndeclared, SharedWithTraining
from panelhouse.rows import column
from panelhouse.store import Connection


@dataclass(frozen=True, kw_only=True)
class StoredTrial(Trial):
    """`groups` are, for each training feature, the columns of `target` that stand in for it."""

    target: Stored
    groups: list[Group]

    def require_test(self) -> Cohort:
        if self.test is None:
            raise WarehouseError(f"This needs a cohort to predict other than '{self.train.name}'. Give --on COHORT.")
        if not len(self.test):
            raise WarehouseError(
                f"Every sample of '{self.target.name}' is also in '{self.train.name}', or shares its subject with "
                "one, so none is left to predict. Give --on an independent cohort, or --keep-shared for an estimate "
                "that is marked as optimistic."
            )
        return self.test


def read_panels(
    job: Job, connection: Connection, panels: Sequence[str], *on: str | None
) -> tuple[list[PanelDefinition], int | None]:
    """The panels' definitions, and the earlier run to reuse if there is one."""
    definitions = [read_definition(connection, panel) for panel in panels]
    job.use(connection, "panel", *panels)
    job.use(connection, "cohort", *(cohort for each in definitions for cohort in each.cohorts), *on)
    chosen_on = {choosers.cohort for each in definitions for choosers in each.choosers}
    still_defined = sorted(chosen_on & set(names.versions(connection, "cohort")))
    return definitions, job.read_or_reuse(connection, also=still_defined)


def read_conflicts(job: Job, connection: Connection, panel: str | None) -> list[str]:
    """The samples that an (alpha, beta)-k selection found in conflict."""
    if panel is None:
        return []
    job.use(connection, "panel", panel)
    if not column(connection, "select 1 from abk_solutions where panel = ?", panel):
        raise WarehouseError(f"The panel '{panel}' has no conflicts: it was not selected with --method abk.")
    return column(connection, "select sample_id from conflicts where panel = ?", panel)


def training_of(job: Job, definition: PanelDefinition) -> Training:
    return training_set(
        job,
        definition.cohorts,
        adjusts_batches=definition.adjusts_batches,
        added_steps=definition.added_steps,
        cut=definition.cut,
    )


def set_up(
    job: Job, definition: PanelDefinition, on: str | None, *, keep_shared: bool = False, untrained: Collection[str] = ()
) -> StoredTrial:
    """`untrained` are samples that a frozen model is trained without."""
    training = training_of(job, definition)
    if on is None or definition.cohorts == [on]:
        return _within(job, definition, training)
    first = training.parts[0]
    target = on_scale_of(first, job.cohorts[on])
    target.everyone.outcome.like(training.cohort.outcome, (on, training.cohort.name))
    panel = training.columns(definition.features)
    features = training.cohort.feature_ids.tolist()
    groups = match(features, first.genes, target)
    require_all(definition.features, first.genes, [groups[index] for index in panel], target)
    shared = set().union(
        *(related(job, part.name, part.dataset, part.included.sample_ids.tolist(), target) for part in training.parts)
    )
    is_shared = np.isin(target.everyone.sample_ids, list(shared))
    n_shared = int((is_shared & target.is_included).sum())
    if n_shared:
        job.run.notes.append(SharedWithTraining(on, n_shared, keep_shared))
    compare_scales(job, first, target)
    for key in first.corrected_for:
        if key not in (*target.everyone.covariates, "age", "sex") and key in target.attributes:
            job.run.notes.append(CovariateUndeclared(on, key))
    own = linked(job, target)
    test = replace(
        _frozen_view(training, target, groups, target.is_included), subjects=own.subjects, fold_groups=own.fold_groups
    )
    is_other = ~target.is_labelled & ~is_shared
    adjusts_batches = definition.adjusts_batches and own.batches is not None
    return StoredTrial(
        panel,
        train=training.cohort.rows(~np.isin(training.cohort.sample_ids, list(untrained))),
        recipe=training.recipe,
        own=projected(own, groups, features),
        own_recipe=replace(target.recipe, batches=adjusts_batches, added=training.recipe.added, cut=definition.cut),
        test=test.rows(keep_shared | ~is_shared[target.is_included]),
        others=_frozen_view(training, target, groups, is_other),
        diagnoses=target.labels[is_other],
        choosers=_choosers(job, definition, target),
        trained_on=shared,
        target=target,
        groups=groups,
    )


def _within(job: Job, definition: PanelDefinition, training: Training) -> StoredTrial:
    first = training.parts[0]
    groups: list[Group] = [(first.columns[feature],) for feature in training.cohort.feature_ids.tolist()]
    choosers = {
        f"{part.name}:{sample}" if definition.pooled_with else sample
        for part in training.parts
        for sample in _choosers(job, definition, part)
    }
    return StoredTrial(
        training.columns(definition.features),
        train=training.cohort,
        recipe=training.recipe,
        own=training.cohort,
        own_recipe=training.recipe,
        test=None,
        others=_frozen_view(training, first, groups, ~first.is_labelled),
        diagnoses=first.labels[~first.is_labelled],
        choosers=choosers,
        target=first,
        groups=groups,
    )


def _choosers(job: Job, definition: PanelDefinition, target: Stored) -> set[str]:
    return set().union(*(related(job, *choosers, target) for choosers in definition.choosers))


def _frozen_view(training: Training, target: Stored, groups: Sequence[Group], rows: Bools) -> Cohort:
    """With the covariates that the model knows. Batches are another's, whatever their names, in another dataset."""
    cohort = projected(target.measured(rows), groups, training.cohort.feature_ids.tolist())
    covariates = {name: values for name, values in cohort.covariates.items() if name in training.cohort.covariates}
    is_same_assay = [part.dataset for part in training.parts] == [target.dataset]
    return replace(cohort, covariates=covariates, batches=cohort.batches if is_same_assay else None)
