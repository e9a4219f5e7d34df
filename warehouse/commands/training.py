"""The samples that a panel is selected and trained on, and their relatives in other cohorts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from panelhouse.analysis.arrays import column_medians
from panelhouse.analysis.audit.technical import with_technical_facts
from panelhouse.analysis.cohort import Cohort, pool_cohorts
from panelhouse.analysis.cuts import Cut
from panelhouse.analysis.overlap import Matches, link, related_pairs, with_their_subjects
from panelhouse.analysis.steps import STEPS, Recipe
from panelhouse.analysis.steps.scale import WHOLE_ASSAY, shares_unit
from panelhouse.analysis.vocabulary import Normalisation, ValueKind
from panelhouse.commands.auditing import candidate_attributes
from panelhouse.commands.job import Job
from panelhouse.commands.matching import match, matched, projected
from panelhouse.commands.same_subjects import pairs_by_id
from panelhouse.errors import WarehouseError, listed
from panelhouse.marts.arrays import Stored
from panelhouse.notes import PoolNotCorrected, ScalesDiffer


@dataclass(frozen=True)
class Training:
    """One cohort, or several pooled."""

    parts: tuple[Stored, ...]
    cohort: Cohort
    recipe: Recipe

    def columns(self, features: Sequence[str]) -> list[int]:
        index = {feature: column for column, feature in enumerate(self.cohort.feature_ids.tolist())}
        absent = [feature for feature in features if feature not in index]
        if absent:
            raise WarehouseError(
                f"{listed(absent)} is not among the candidate features of '{self.cohort.name}'. Use a panel without it."
            )
        return [index[feature] for feature in features]


def training_set(
    job: Job, cohorts: Sequence[str], *, adjusts_batches: bool, added_steps: Sequence[str], cut: Cut | None
) -> Training:
    first = job.cohorts[cohorts[0]]
    others = [on_scale_of(first, job.cohorts[name]) for name in cohorts[1:]]
    parts = (first, *others)
    recipe = replace(first.recipe, batches=adjusts_batches, added=tuple(map(STEPS.named, added_steps)), cut=cut)
    if not others:
        return Training(parts, linked(job, first), recipe)
    features, groups = matched(first, others)
    if not features:
        raise WarehouseError(
            f"{listed(cohorts)} have no feature or gene in common. Load them with --platform or --features."
        )
    pooled = pool_cohorts(
        [projected(linked(job, part), each, features) for part, each in zip(parts, groups, strict=True)],
        name="+".join(cohorts),
    )
    for other in others:
        compare_scales(job, first, other)
    adjusted = pooled.covariates if recipe.covariates else ()
    lost = sorted({name for part in parts for name in part.corrected_for if name not in adjusted})
    if lost:
        job.run.notes.append(PoolNotCorrected(pooled.name, tuple(lost)))
    return Training(parts, link(pooled, *_pooled_pairs(job, parts)), recipe)


def linked(job: Job, stored: Stored) -> Cohort:
    """A cohort's included samples, where repeats of one specimen count as one subject and lookalikes share a fold."""
    cohort = with_technical_facts(stored.included, candidate_attributes(stored))
    return link(cohort, *job.matches(stored.name, stored.name))


def related(job: Job, cohort: str, dataset: str, sample_ids: Collection[str], target: Stored) -> set[str]:
    """The samples of `target` that are, or share a specimen or subject with, these samples of `cohort`."""
    pairs = _pairs(job, cohort, dataset, sample_ids, target)
    if pairs is None:
        return set(target.everyone.sample_ids.tolist())
    found = {other for _, other in pairs.same + pairs.similar}
    return with_their_subjects(linked(job, target), found)


def on_scale_of(first: Stored, other: Stored) -> Stored:
    """`other` by the rule of `first`, where a small panel's values made `auto` choose otherwise in the same unit."""
    is_small = min(len(first.columns), len(other.columns)) < WHOLE_ASSAY
    if other.scale == first.scale or not (is_small and other.is_scale_detected):
        return other
    features = list(first.columns)
    markers = projected(other.whole, match(features, first.genes, other), features)
    if not shares_unit(markers, first.scale, column_medians(first.whole.values)):
        return other
    return other.on_scale(first.scale)


def compare_scales(job: Job, first: Stored, second: Stored) -> None:
    """Say so if two cohorts were put on their scales by different rules. Only the user knows their units.

    Whole assays that `auto` put on log scales need no word, since normalising takes out their units.
    """
    is_settled = first.normalise != Normalisation.NONE and first.is_scale_detected and second.is_scale_detected
    if first.scale != second.scale and not (is_settled and second.value_kind != ValueKind.OTHER):
        job.run.notes.append(ScalesDiffer(first.name, first.scale, second.name, second.scale))


def _pooled_pairs(job: Job, parts: Sequence[Stored]) -> Matches:
    pooled = Matches([], [])
    for one, other in combinations(parts, 2):
        found = _pairs(job, one.name, one.dataset, one.included.sample_ids.tolist(), other)
        if found is None:
            raise WarehouseError(
                f"{one.name} and {other.name} hold the same people, and no ids say who is who, so a person could be "
                "tested after training on them. Define both with a --subject that has the same ids; --overrides "
                "can add one."
            )
        for into, pairs in zip(pooled, found, strict=True):
            into.extend((f"{one.name}:{sample}", f"{other.name}:{relative}") for sample, relative in pairs)
    return pooled


def _pairs(job: Job, cohort: str, dataset: str, sample_ids: Collection[str], target: Stored) -> Matches | None:
    """None where any two samples may be one person's. `cohort` may have been removed since it chose a panel."""
    source = job.cohorts.get(cohort)
    declared = pairs_by_id(source, sample_ids, target) if {dataset, target.dataset} in job.same_subjects else []
    if declared is None:
        return None
    matches = Matches([], []) if source is None or source is target else job.matches(cohort, target.name)
    same = related_pairs(
        sample_ids,
        is_same_dataset=dataset == target.dataset,
        matches=matches.same,
        subjects=target.subjects or (source.subjects if source else {}),
    )
    given = set(sample_ids)
    return Matches(same + declared, [pair for pair in matches.similar if pair[0] in given])
