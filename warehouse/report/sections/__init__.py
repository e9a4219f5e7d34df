"""The report's sections, in order. Each module's `exhibits` plans its figures and tables."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

from panelhouse.report.exhibits import Exhibit
from panelhouse.report.methods import data, measures, panels, protocols, single_markers, software, steps
from panelhouse.report.scope import Scope
from panelhouse.report.sections import (
    bands,
    calibration,
    chance,
    classifiers,
    confusion,
    curves,
    differential,
    levels,
    markers,
    meta,
    model,
    outcomes,
    published,
    quality,
    relations,
    samples,
    scores,
    selection,
    strata,
    subgroups,
    summary,
)


@dataclass(frozen=True)
class Section:
    title: str
    exhibits: Callable[[Scope], Iterable[Exhibit]]
    lead: str = ""
    has_references: bool = False


def _one_after_another(*parts: Callable[[Scope], Iterable[Exhibit]]) -> Callable[[Scope], Iterable[Exhibit]]:
    return lambda scope: chain.from_iterable(part(scope) for part in parts)


_METHODS = (data, single_markers, steps, panels, protocols, measures, software)

SECTIONS = (
    Section("Summary", summary.exhibits),
    Section("Samples", samples.exhibits),
    Section("Quality", quality.exhibits),
    Section("Differential analysis", differential.exhibits),
    Section("Meta-analysis", meta.exhibits),
    Section("Selection", selection.exhibits),
    Section("Model", _one_after_another(model.equations, levels.exhibits, model.preparation)),
    Section(
        "Scores",
        _one_after_another(outcomes.tables, scores.exhibits),
        "A search reports the best of many tries, so its own score is too high, and so is any refit on the samples "
        "that chose the panel. The nested and transferred scores say what to expect of new samples.",
    ),
    Section("Curves", _one_after_another(curves.exhibits, outcomes.figures)),
    Section("Calibration and subgroups", _one_after_another(calibration.exhibits, subgroups.exhibits)),
    Section("Markers", _one_after_another(markers.exhibits, bands.exhibits)),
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
    Section("Methods", _one_after_another(*(each.exhibits for each in _METHODS), measures.tables), has_references=True),
)
