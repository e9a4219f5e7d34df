"""A cohort as the linear models of `meta` and `differential` see it."""

from dataclasses import dataclass, replace

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.correction import learn_design
from panelhouse.analysis.errors import AnalysisError, joined
from panelhouse.analysis.linear import group_means, least_squares
from panelhouse.analysis.outcomes import SeveralClasses
from panelhouse.analysis.steps.base import Recipe, Step
from panelhouse.analysis.steps.impute import Impute
from panelhouse.analysis.steps.pipeline import fit_steps, steps_for
from panelhouse.analysis.steps.set_aside import is_constant
from panelhouse.analysis.vocabulary import Imputation


@dataclass(frozen=True)
class Observations:
    """`cohort` has one row for each subject and group of the outcome, in that order: the mean of those samples.

    Its values have been through `steps_before_models`, and a constant feature has none. `adjusters` are the
    intercept and the terms of what `adjusted_for` names.
    """

    cohort: Cohort
    subjects: Ints
    adjusters: Floats
    adjusted_for: tuple[str, ...]


def steps_before_models(cohort: Cohort, recipe: Recipe) -> list[type[Step]]:
    """The cohort's steps but the correction. Gaps stay, unless the recipe says that they lie below detection."""
    of_assay, of_markers = steps_for(cohort, replace(recipe, covariates=False, batches=False))
    return [kind for kind in (*of_assay, *of_markers) if kind is not Impute or recipe.impute == Imputation.LOW]


def observations_of(cohort: Cohort, recipe: Recipe) -> Observations:
    """With the recipe's covariates, and the cohort's batches, as terms of the model in place of a correction."""
    cohort = replace(cohort, fold_groups=None)  # samples that are merely alike are not averaged
    if not cohort.has_two_classes:
        cohort = _one_outcome_each(cohort)
    # Judged first, as normalising would give such a feature the pattern of the samples' levels.
    says_nothing = is_constant(cohort, recipe)
    values = fit_steps(steps_before_models(cohort, recipe), cohort, recipe)[1].values
    covariates = replace(recipe, batches=True).covariates_of(cohort)
    design = learn_design(covariates)
    adjusters = np.column_stack([np.ones(len(cohort)), design.rows(covariates, len(cohort))])
    subjects, groups = cohort.subject_codes(), cohort.outcome.groups
    _, first, rows = np.unique(subjects * (groups.max() + 1) + groups, return_index=True, return_inverse=True)
    values = group_means(values, rows)
    if says_nothing.any():
        values = values.copy(order="K") if np.may_share_memory(values, cohort.values) else values
        values[:, says_nothing] = np.nan
    found = Observations(
        replace(cohort.columns([]).rows(first), feature_ids=cohort.feature_ids, values=values),
        subjects[first],
        group_means(adjusters, rows),
        adjusted_for=tuple(dict.fromkeys(term.covariate for term in design.terms)),
    )
    _require_estimable(cohort.name, found)
    return found


def _one_outcome_each(cohort: Cohort) -> Cohort:
    """Of each subject, the samples that have the outcome of its first one by id."""
    if isinstance(cohort.outcome, SeveralClasses):
        raise AnalysisError(
            f"{cohort.name} has several classes, so a feature has no single effect. Define cohorts of two of them."
        )
    subjects, by_id = cohort.subject_codes(), np.argsort(cohort.sample_ids)
    units = cohort.outcome.units(subjects)
    is_kept = np.isin(units, units[by_id[np.unique(subjects[by_id], return_index=True)[1]]])
    return cohort if is_kept.all() else cohort.rows(is_kept)


def _require_estimable(name: str, found: Observations) -> None:
    design = np.column_stack([found.adjusters, found.cohort.outcome.groups])
    fits = least_squares(np.zeros((len(design), 1)), design)
    if np.isnan(fits.coefficient[0]) or fits.freedom[0] < 2:
        raise AnalysisError(
            f"In {name} no effect of the label can be told from that of {joined(found.adjusted_for)}, which leave "
            "no like samples to compare. Define the cohort with fewer covariates or coarser batches."
        )
