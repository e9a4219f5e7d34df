"""A stored panel set up for testing: its training samples, the cohort to predict, and who has seen what."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from panelhouse import names
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.pipeline.preprocessing import Adjustment
from panelhouse.commands.job import Job, Training
from panelhouse.commands.matching import Group, match, projected, require_all
from panelhouse.commands.panel_rows import PanelDefinition, read_definition
from panelhouse.errors import WarehouseError
from panelhouse.marts.arrays import Stored
from panelhouse.rows import column
from panelhouse.store import Connection


@dataclass(frozen=True)
class Trial:
    """All three cohorts have the same columns: the features that training and `target` have in common.

    `own` is what cross-validation divides, under `own_adjustment`. `test` is what a frozen model predicts, and
    is None without a second cohort. `choosers` are the samples of `own` that had a part in choosing the panel,
    and `trained_on` those that the frozen model has seen.
    """

    training: Training
    target: Stored
    train: Cohort
    own: Cohort
    own_adjustment: Adjustment
    test: Cohort | None
    panel: list[int]
    groups: list[Group]
    choosers: set[str]
    trained_on: set[str] = field(default_factory=set)

    def frozen_view(self, rows: np.ndarray) -> Cohort:
        """These rows of the target's `everyone`, as the trained model sees them."""
        return _frozen_view(self.training, self.target, self.groups, self.train.feature_ids.tolist(), rows)

    def require_test(self) -> Cohort:
        if self.test is None:
            raise WarehouseError(f"This needs a cohort to predict other than '{self.train.name}'. Give --on COHORT.")
        if not len(self.test.sample_ids):
            raise WarehouseError(
                f"Every sample of '{self.target.name}' is also in '{self.train.name}', or shares its subject with "
                "one, so none is left to predict. Give --on an independent cohort."
            )
        return self.test


def read_panels(
    job: Job, connection: Connection, panels: Sequence[str], on: str | None
) -> tuple[list[PanelDefinition], int | None]:
    """The panels' definitions, and the earlier run to reuse if there is one."""
    definitions = [read_definition(connection, panel) for panel in panels]
    job.use(connection, "panel", *panels)
    job.use(connection, "cohort", *(cohort for each in definitions for cohort in each.cohorts), on)
    chosen_on = {choosers.cohort for each in definitions for choosers in each.choosers}
    return definitions, job.read_or_reuse(
        connection, also=sorted(chosen_on & set(names.versions(connection, "cohort")))
    )


def read_conflicts(job: Job, connection: Connection, panel: str | None) -> list[str]:
    """The samples that an (alpha, beta)-k selection found in conflict."""
    if panel is None:
        return []
    job.use(connection, "panel", panel)
    if not column(connection, "select 1 from abk_solutions where panel = ?", panel):
        raise WarehouseError(f"The panel '{panel}' has no conflicts: it was not selected with --method abk.")
    return column(connection, "select sample_id from conflicts where panel = ?", panel)


def set_up(
    job: Job,
    definition: PanelDefinition,
    on: str | None,
    *,
    keep_shared: bool = False,
    untrained: Collection[str] = (),
) -> Trial:
    """`untrained` are samples that a frozen model is trained without."""
    training = job.training(definition.cohorts, adjusts_batches=definition.adjusts_batches)
    first, panel = training.parts[0], training.columns(definition.features)
    features = training.cohort.feature_ids.tolist()
    if on is None or definition.cohorts == [on]:
        choosers = {
            f"{part.name}:{sample}" if definition.pooled_with else sample
            for part in training.parts
            for sample in _choosers(job, definition, part)
        }
        groups: list[Group] = [(first.columns[feature],) for feature in features]
        return Trial(
            training,
            first,
            training.cohort,
            training.cohort,
            training.adjustment,
            None,
            panel,
            groups,
            choosers,
        )
    target = job.cohorts[on]
    groups = match(features, first.genes, target)
    require_all(definition.features, first.genes, [groups[index] for index in panel], target)
    common = [index for index, group in enumerate(groups) if group]
    features, groups = [features[index] for index in common], [groups[index] for index in common]
    shared = set().union(
        *(job.related(p.name, p.dataset, p.included.sample_ids.tolist(), target) for p in training.parts)
    )
    is_shared = target.is_included & np.isin(target.everyone.sample_ids, list(shared))
    if is_shared.any():
        fate = "are kept, so the transfer is optimistic" if keep_shared else "are left out of the transfer"
        job.run.messages.append(
            f"{is_shared.sum()} samples of {on} share a specimen or subject with training and {fate}."
        )
    job.compare_scales(first, target)
    for key in first.corrected_for:
        if key not in (*target.everyone.covariates, "age", "sex") and key in target.attributes:
            job.run.messages.append(f"Note: {on} has '{key}', but a transfer uses it only if defined as a --covariate.")
    own = job.linked(on)
    test = _frozen_view(training, target, groups, features, target.is_included)
    test = replace(test, subjects=own.subjects).rows(keep_shared | ~is_shared[target.is_included])
    return Trial(
        training,
        target,
        train=training.cohort.columns(common).rows(~np.isin(training.cohort.sample_ids, list(untrained))),
        own=projected(own, groups, features),
        own_adjustment=replace(target.adjustment, batches=definition.adjusts_batches and own.batches is not None),
        test=test,
        panel=np.searchsorted(common, panel).tolist(),
        groups=groups,
        choosers=_choosers(job, definition, target),
        trained_on=shared,
    )


def _choosers(job: Job, definition: PanelDefinition, target: Stored) -> set[str]:
    return set().union(*(job.related(*choosers, target) for choosers in definition.choosers))


def _frozen_view(
    training: Training, target: Stored, groups: Sequence[Group], features: Sequence[str], rows: np.ndarray
) -> Cohort:
    """With the covariates that the model knows. Batches are another's, whatever their names, in another dataset."""
    cohort = projected(target.everyone, groups, features).rows(rows)
    covariates = {name: values for name, values in cohort.covariates.items() if name in training.cohort.covariates}
    is_same_assay = [part.dataset for part in training.parts] == [target.dataset]
    return replace(cohort, covariates=covariates, batches=cohort.batches if is_same_assay else None)
