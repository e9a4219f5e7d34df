"""The report's sections, in order. Each module's `exhibits` plans its figures and tables."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

from panelhouse.report.exhibits import Exhibit
from panelhouse.report.scope import Scope
from panelhouse.report.sections import (
    appraisal,
    chance,
    classifiers,
    confusion,
    curves,
    differential,
    markers,
    meta,
    methods,
    model,
    outcomes,
    published,
    quality,
    relations,
    samples,
    scores,
    selection,
    strata,
    summary,
)


@dataclass(frozen=True)
class Section:
    title: str
    exhibits: Callable[[Scope], Iterable[Exhibit]]
    lead: str = ""
    has_references: bool = False


SECTIONS = (
    Section("Summary", summary.exhibits),
    Section("Samples", samples.exhibits),
    Section("Quality", quality.exhibits),
    Section("Differential analysis", differential.exhibits),
    Section("Meta-analysis", meta.exhibits),
    Section("Selection", selection.exhibits),
    Section("Model", model.exhibits),
    Section(
        "Scores",
        lambda scope: chain(outcomes.tables(scope), scores.exhibits(scope)),
        "A search reports the best of many tries, so its own score is too high, and so is any refit on the samples "
        "that chose the panel. The nested and transferred scores say what to expect of new samples.",
    ),
    Section("Curves", lambda scope: chain(curves.exhibits(scope), outcomes.figures(scope))),
    Section("Calibration and subgroups", appraisal.exhibits),
    Section("Markers", markers.exhibits),
    Section("Strata", strata.exhibits),
    Section("Classifiers and signatures", classifiers.exhibits),
    Section("Against chance", chance.exhibits),
    Section("Relation graph", relations.exhibits),
    Section("Confusion matrices", confusion.exhibits),
    Section(
        "Published against measured",
        published.exhibits,
        "Measured values come from the study's own queries. One that repeats a paper's protocol shares its "
        "optimism: the sections above mark which estimates are optimistic, confounded or uncalibrated.",
    ),
    Section("Methods", methods.exhibits, has_references=True),
)
