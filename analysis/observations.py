"""A cohort as the linear models of `meta` and `differential` see it."""

from dataclasses import dataclass, replace

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.correction import learn_design
from panelhouse.analysis.errors import AnalysisError, joined
from panelhouse.analysis.linear import group_means, least_squares
from panelhouse.analysis.outcomes import Outcome
from panelhouse.analysis.steps.base import Recipe
from panelhouse.analysis.steps.pipeline import fit_pipeline


@dataclass(frozen=True)
class Observations:
    """One row for each subject and group of the outcome: the mean of those samples.

    `values` have been through the cohort's steps, but are not corrected and keep their gaps. `adjusters` are
    the intercept and the terms of what `adjusted_for` names.
    """

    values: Floats
    outcome: Outcome
    subjects: Ints
    adjusters: Floats
    adjusted_for: tuple[str, ...]


def observations_of(cohort: Cohort, recipe: Recipe) -> Observations:
    """With the recipe's covariates, and the cohort's batches, as terms of the model in place of a correction."""
    pipeline, _ = fit_pipeline(cohort, recipe=replace(recipe, covariates=False, batches=False))
    covariates = replace(recipe, batches=True).covariates_of(cohort)
    design = learn_design(covariates)
    adjusters = np.column_stack([np.ones(len(cohort)), design.rows(covariates, len(cohort))])
    adjusted_for = tuple(dict.fromkeys(term.covariate for term in design.terms))
    subjects, groups = cohort.subject_codes(), cohort.outcome.groups
    _, first, rows = np.unique(subjects * (groups.max() + 1) + groups, return_index=True, return_inverse=True)
    found = Observations(
        group_means(pipeline.with_gaps(cohort), rows),
        cohort.outcome.rows(first),
        subjects[first],
        group_means(adjusters, rows),
        adjusted_for,
    )
    _require_estimable(cohort.name, found)
    return found


def _require_estimable(name: str, found: Observations) -> None:
    design = np.column_stack([found.adjusters, found.outcome.groups])
    fits = least_squares(np.zeros((len(design), 1)), design)
    if np.isnan(fits.coefficient[0]) or fits.freedom[0] < 2:
        raise AnalysisError(
            f"In {name} no effect of the label can be told from that of {joined(found.adjusted_for)}, which leave "
            "no like samples to compare. Define the cohort with fewer covariates or coarser batches."
        )
