"""Selecting without one cohort or stratum, and predicting it."""

from dataclasses import replace

import numpy as np

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import RefusalError
from panelhouse.analysis.estimates.selection import Procedure, select
from panelhouse.analysis.estimates.transfer import Transfer, train_on, transfer
from panelhouse.analysis.estimates.transfer_gain import with_added_value
from panelhouse.analysis.metrics.results import Estimate
from panelhouse.analysis.overlap import of_same_subjects
from panelhouse.analysis.tasks import run_tasks
from panelhouse.analysis.vocabulary import Remedy

_MOST_VALUES_SIDE_BY_SIDE = 20_000_000
"""Each stratum's task copies the values, so larger cohorts take theirs in turn."""


def leave_one_cohort_out(pooled: Cohort, procedure: Procedure) -> list[Transfer]:
    """For each stratum (each cohort of `pool_cohorts`): select and train on the others, and transfer to it.

    Each estimate's `stratum` names the part that was left out. Its subjects are left out of training too.
    """
    strata = strata_to_leave_out(pooled)
    n_jobs = 1 if pooled.values.size > _MOST_VALUES_SIDE_BY_SIDE else None
    return run_tasks(_leave_out, (pooled, procedure), strata, stage="Leaving each cohort out", n_jobs=n_jobs)


def strata_to_leave_out(pooled: Cohort) -> list[str]:
    """The strata, each of which must leave enough samples to select on."""
    strata = pooled.stratum_names()
    if len(strata) < 2:
        raise RefusalError(
            f"Leaving one cohort out needs two or more cohorts or strata in {pooled.name}.", Remedy.MORE_COHORTS
        )
    for stratum in strata:
        _without(pooled.columns([]), stratum).require(3, "Selection")
    return strata


def _leave_out(work: tuple[Cohort, Procedure], stratum: str) -> Transfer:
    pooled, procedure = work
    train, test = _without(pooled, stratum), pooled.stratum(stratum)
    # Which markers an assay reports is known before any of its samples are.
    reported = np.flatnonzero(~np.isnan(test.values).all(axis=0))
    procedure = replace(procedure, pool=np.intersect1d(procedure.offered(pooled), reported))
    selection = select(train, procedure)
    trained = train_on(
        train, selection.panel, classifier=selection.classifier, recipe=procedure.recipe, seed=procedure.seed
    )
    result = with_added_value(transfer(trained, test), trained, test, procedure.seed)

    def named(estimate: Estimate) -> Estimate:
        return replace(estimate, cohort=pooled.name, train_cohort=pooled.name, stratum=stratum)

    return replace(result, frozen=named(result.frozen), aligned=result.aligned and named(result.aligned))


def _without(pooled: Cohort, stratum: str) -> Cohort:
    is_left_out = of_same_subjects(pooled, np.asarray(pooled.strata == stratum))
    return replace(pooled.rows(~is_left_out), name=f"{pooled.name} without {stratum}")
