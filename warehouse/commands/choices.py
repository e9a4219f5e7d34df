"""Counting the panels that were tried on a cohort, and estimating the best of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.choice import Tried, best_of
from panelhouse.analysis.metrics.results import Estimate
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.vocabulary import Metric, Protocol
from panelhouse.commands.job import Job
from panelhouse.notes import OneOfSeveral
from panelhouse.rows import records
from panelhouse.store import Connection

# From the history, since a panel that was replaced or removed was tried all the same.
_EARLIER = """
    select run_id, estimate_id, panel, used.checksum
    from ph_history.estimates
    join (select run_id, name as panel, checksum from ph_history.run_inputs where kind = 'panel') as used
        using (run_id, panel)
    semi join ph_history.panels as own on own.checksum = used.checksum and own.classifier = estimates.classifier
    where cohort = $1 and protocol = $2 and stratum is null and not is_optimistic and run_id in (
        select run_id from ph_history.run_inputs where kind = 'cohort' and name || ' ' || checksum in $3
        group by run_id having count(*) = len($3)
    )
    qualify estimate_id = min(estimate_id) over (partition by run_id, panel)
    order by run_id
"""
_PREDICTIONS = """
    select repeat, fold, sample_id, is_case, score from ph_history.predictions where run_id = ? and estimate_id = ?
"""


class Attempt(NamedTuple):
    panel: str
    predictions: Tried


def add_choice(
    job: Job, panel: str, classifier: str, cohort: Cohort, parts: Sequence[str], estimates: Sequence[Estimate]
) -> None:
    """If other panels have such an estimate on `cohort`, which is made of `parts`, say so and store the best's.

    Of each panel only its own classifier counts: nested if there is that, else frozen.
    """
    honest = [
        each
        for each in estimates
        if each.protocol in (Protocol.NESTED, Protocol.TRANSFER) and each.classifier == classifier
        if each.stratum is None and each.roc is not None and not each.is_optimistic
    ]
    if not honest or not isinstance(cohort.outcome, TwoClasses):
        return
    run, protocol = job.run, honest[0].protocol
    versions = [f"{part} {run.inputs['cohort', part]}" for part in parts]
    with job.store.reading() as connection:
        attempts = _earlier_attempts(connection, cohort.name, protocol, versions)
    own = (run.inputs | run.made)["panel", panel]
    attempts[own] = Attempt(panel, _as_tried(vars(honest[0].predictions)))
    if len(attempts) < 2:
        return
    names, tried = zip(*attempts.values(), strict=True)
    subjects = dict(zip(cohort.sample_ids.tolist(), cohort.unit_ids().tolist(), strict=True))
    choice = best_of(tried, subjects, protocol=protocol, seed=run.seed or 0)
    place = list(attempts).index(own) + 1
    if choice is None:
        run.notes.append(OneOfSeveral(cohort.name, place, len(names)))
        return
    run.notes.append(
        OneOfSeveral(cohort.name, place, len(names), names[choice.best], choice.apparent, choice.corrected)
    )
    value, low, high = choice.corrected
    run.add(
        "panel_choices",
        cohort=cohort.name,
        protocol=protocol,
        n_panels=len(names),
        best_panel=names[choice.best],
        metric=Metric.AUC,
        apparent=choice.apparent,
        value=value,
        ci_low=low,
        ci_high=high,
    )


def _earlier_attempts(connection: Connection, cohort: str, protocol: str, versions: list[str]) -> dict[str, Attempt]:
    """The latest of each panel, by its checksum, in the order in which they were first tried."""
    latest = {row["checksum"]: row for row in records(connection, _EARLIER, cohort, protocol, versions)}
    attempts = {}
    for checksum, row in latest.items():
        predictions = connection.execute(_PREDICTIONS, [row["run_id"], row["estimate_id"]]).fetchnumpy()
        attempts[checksum] = Attempt(row["panel"], _as_tried(predictions))
    return attempts


def _as_tried(columns: dict[str, Any]) -> Tried:
    model = columns["repeat"] * (columns["fold"].max() + 1) + columns["fold"]
    return Tried(model, np.asarray(columns["sample_id"], dtype=str), columns["is_case"], columns["score"])
