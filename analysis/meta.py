"""Meta-analysis: each marker's effect in each cohort, and its summary over the cohorts that measure it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints, Texts, column_blocks, moments
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.effects import MIN_PER_CLASS, Effects
from panelhouse.analysis.errors import AnalysisError, joined
from panelhouse.analysis.linear import group_means
from panelhouse.analysis.metrics.intervals import Z
from panelhouse.analysis.notes import Note
from panelhouse.analysis.observations import Observations, observations_of
from panelhouse.analysis.outcomes import Outcome
from panelhouse.analysis.random_effects import random_effects
from panelhouse.analysis.significance import FDR_LEVEL, false_discovery_rates
from panelhouse.analysis.steps.base import Recipe
from panelhouse.analysis.tasks import run_tasks
from panelhouse.analysis.vocabulary import OutcomeKind


@dataclass(frozen=True)
class MetaResult(Note):
    """`n_robust` of the `n_found` keep their direction and p < 0.05 without any one cohort."""

    cohorts: tuple[str, ...]
    n_markers: int
    n_found: int
    n_robust: int
    n_unshared: int
    outcome: str = OutcomeKind.TWO_CLASSES


@dataclass(frozen=True)
class Contribution:
    """One cohort's effects. `features` are, for each of its markers, the ids that were averaged."""

    cohort: str
    n_subjects: tuple[int, ...]
    adjusted_for: tuple[str, ...]
    markers: Texts
    features: list[list[str]]
    effects: Effects
    outcome: Outcome


@dataclass(frozen=True)
class Summary:
    """The columns of `meta_statistics`. `loo` stands for the summaries that leave one cohort out."""

    marker: Texts
    n_cohorts: Ints
    effect_size: Floats
    se: Floats
    ci_low: Floats
    ci_high: Floats
    tau2: Floats
    i2: Floats
    q: Floats
    q_p_value: Floats
    p_value: Floats
    fdr: Floats
    loo_low: Floats
    loo_high: Floats
    loo_p_value: Floats


def contribution(cohort: Cohort, recipe: Recipe, markers: Mapping[str, Sequence[int]]) -> Contribution:
    """The effect on each marker, which is the mean of some columns."""
    cohort.require(MIN_PER_CLASS, "A meta-analysis")
    found = observations_of(cohort, recipe)
    groups = list(markers.values())
    parts = [groups[block] for block in column_blocks(len(cohort), len(groups))]
    effects = run_tasks(_effects_of, found, parts, stage="Fitting features", local=True)
    ids = cohort.feature_ids.tolist()
    return Contribution(
        cohort.name,
        found.cohort.count_subjects(),
        found.adjusted_for,
        np.array(list(markers), dtype=str),
        [[ids[column] for column in group] for group in markers.values()],
        Effects.joined(effects),
        found.cohort.outcome,
    )


def _effects_of(found: Observations, groups: Sequence[Sequence[int]]) -> Effects:
    values = found.cohort.values[:, [column for group in groups for column in group]]
    # Centred first, or a gap in a bright probe would read as a low value of its gene.
    values -= moments(values)[1]
    owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    return found.cohort.outcome.effect_sizes(group_means(values.T, owners).T, found.adjusters)


def meta_analysis(parts: Sequence[Contribution]) -> tuple[Summary, MetaResult]:
    """Of the markers that have an effect in two or more of these independent cohorts."""
    names = tuple(part.cohort for part in parts)
    for part in parts[1:]:
        part.outcome.like(parts[0].outcome, (part.cohort, names[0]))
    markers = np.unique(np.concatenate([part.markers for part in parts]))
    effects, variances = np.full((2, len(parts), len(markers)), np.nan)
    for row, part in enumerate(parts):
        columns = np.searchsorted(markers, part.markers)
        effects[row, columns], variances[row, columns] = part.effects.size, part.effects.variance
    n_cohorts = (~np.isnan(effects)).sum(axis=0)
    is_shared = n_cohorts > 1
    if not is_shared.any():
        raise AnalysisError(
            f"No gene or feature varies in two of {joined(names)}. Load each dataset with its features' genes."
        )
    found = summarise(markers[is_shared], effects[:, is_shared], variances[:, is_shared])
    is_found = found.fdr < FDR_LEVEL
    is_robust = is_found & (found.loo_p_value < 0.05) & (found.loo_low * found.loo_high > 0)
    n_markers, n_found, n_robust, n_unshared = (
        int(each.sum()) for each in (is_shared, is_found, is_robust, n_cohorts == 1)
    )
    return found, MetaResult(names, n_markers, n_found, n_robust, n_unshared, parts[0].outcome.name)


def summarise(markers: Texts, effects: Floats, variances: Floats) -> Summary:
    """`effects` and `variances` are cohorts by markers, and each marker has two or more."""
    pooled = random_effects(effects, variances)
    without = [random_effects(np.delete(effects, row, 0), np.delete(variances, row, 0)) for row in range(len(effects))]
    means, p_values = np.array([each.mean for each in without]), np.array([each.p_value for each in without])
    is_known = ~np.isnan(effects)
    return Summary(
        markers,
        pooled.n_cohorts,
        pooled.mean,
        pooled.se,
        pooled.mean - Z * pooled.se,
        pooled.mean + Z * pooled.se,
        pooled.tau2,
        pooled.i2,
        pooled.q,
        pooled.q_p_value,
        pooled.p_value,
        false_discovery_rates(pooled.p_value),
        loo_low=means.min(axis=0, where=is_known, initial=np.inf),
        loo_high=means.max(axis=0, where=is_known, initial=-np.inf),
        loo_p_value=p_values.max(axis=0, where=is_known, initial=0.0),
    )
