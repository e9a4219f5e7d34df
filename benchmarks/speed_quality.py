"""All that `qc` measures beside R's prcomp, which only finds the components; and the audit, which has no peer."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Comparison, timed
from benchmarks.speed_markers import in_r
from panelhouse.analysis.audit import audit
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.quality.review import review
from panelhouse.analysis.steps.base import CORRECTED
from tests.analysis.cohorts import synthetic

_PRCOMP = "seconds <- min(replicate(2, system.time(found <<- t(prcomp(table, rank. = 5)$x))[[3]]))"


def _with_factors(n_samples: int, n_features: int) -> Cohort:
    """Its values lie feature by feature, as the warehouse's do."""
    cohort, generator = synthetic(n_samples, n_features, covariates=True), np.random.default_rng(1)
    values = (generator.normal(size=(n_features, 3)) @ generator.normal(size=(3, n_samples))).T
    values += cohort.values
    return cohort.with_values(values)


def _review(cohort: Cohort) -> Comparison:
    attributes = {"label": cohort.is_case.astype(str), **cohort.covariates}
    seconds, ours = timed(
        lambda: review(cohort, CORRECTED, attributes, outcome_key="label", genes={}, standardise=False), repeats=3
    )
    peer_seconds, theirs = in_r(_PRCOMP, cohort.values)
    agrees = np.allclose(np.abs(ours.components.scores).ravel(), np.abs(theirs), atol=1e-6)
    work = "All of qc's analysis, synthetic, {:,} x {:,}".format(*cohort.values.shape)
    return Comparison(work, seconds, "prcomp (components only)", peer_seconds, 2, bool(agrees))


def _audit(cohort: Cohort) -> Comparison:
    cohort.values[-1] = cohort.values[0] + np.random.default_rng(2).normal(0, 0.1, cohort.values.shape[1])
    seconds, found = timed(lambda: audit(cohort))
    finds_the_repeat = [(match.row, match.other_row) for match in found.matches] == [(0, len(cohort) - 1)]
    work = "The audit, synthetic, with one repeat, {:,} x {:,}".format(*cohort.values.shape)
    return Comparison(work, seconds, agrees=finds_the_repeat)


def measure() -> Iterator[Comparison]:
    for shape in ((200, 1_500), (90, 20_000), (500, 20_000), (2_000, 400), (3_000, 1_500)):
        yield _review(_with_factors(*shape))
    for shape in ((200, 20_000), (5_000, 3_000), (50_000, 3_000)):
        yield _audit(_with_factors(*shape))
