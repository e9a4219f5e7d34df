"""The audit as a command of its own."""

from panelhouse.commands.job import Job
from panelhouse.notes import Audited
from panelhouse.options.estimates import AuditOptions
from panelhouse.results.objects import Result
from panelhouse.results.reading import read_result
from panelhouse.store import Store


def audit(store: Store, options: AuditOptions) -> Result:
    """Look for confounding, shared samples, banded markers and outliers in a cohort, or in two and across them.

    Returns
    -------
    Result
        Its `findings` are what was found.

    Examples
    --------
    >>> warehouse.audit("discovery", "replication").findings
    """
    job = Job(store, options)
    cohorts = list(dict.fromkeys(name for name in (options.cohort, options.other) if name is not None))
    with job.reading() as connection:
        job.use(connection, "cohort", *cohorts)
        if earlier := job.read_or_reuse(connection):
            return read_result(store, earlier)
    with job.computing():
        for name in cohorts:
            job.matches(name, name)
        job.matches(cohorts[0], cohorts[-1])
    job.run.notes.append(Audited(tuple(cohorts)))
    return job.result()
