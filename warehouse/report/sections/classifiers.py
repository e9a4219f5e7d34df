"""Each signature under each classifier, as in Tables 5 to 13 of Gomez Ravetti and Moscato 2008."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from panelhouse.analysis.classifiers.catalogue import CLASSIFIERS
from panelhouse.report import canvas, colours
from panelhouse.report import wording as say
from panelhouse.report.canvas import dot, plain
from panelhouse.report.exhibits import Cell, Chart, Column, Exhibit, Listing, Row, Rows, grouped, pages
from panelhouse.report.scope import Scope, among, confounded, in_order, literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ALL = "(all)"
_MOST_TABLES = 4
_KINDS = {"errors": "All", "case_errors": "Cases", "control_errors": "Controls"}
_COMPARED = "classifier not in ('SVM', 'auto', 'lasso', 'elastic-net')"


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    found = scope.rows(
        f"""select panel, test_set from signature_errors where n_classifiers > 1 and {scope.of_panels}
        order by test_set = '{_ALL}', test_set, {in_order("panel", scope.names)}"""
    )
    by_set = {name: [row["panel"] for row in own] for name, own in grouped(found, "test_set").items()}
    sets = [name for name in by_set if name != _ALL and (not scope.study or name in scope.cohorts)]
    # The total means something only if it is over the same test sets for every panel, and all of them are shown.
    if len(sets) == len(by_set) - 1 > 1 and all(by_set[name] == by_set[_ALL] for name in sets):
        sets.append(_ALL)
    panels = [name for name in scope.names if any(name in by_set[each] for each in sets)]
    covered = f"{among('panel', panels)}\n  and {among('test_set', sets)}"
    order = f"{in_order('test_set', sets)},\n  {in_order('panel', panels)}"
    if sets:
        yield Chart(
            "Errors of each signature under each classifier",
            "Each point is one classifier, frozen and applied to the test set. The bar is their mean.",
            f"""select test_set, panel, classifier, errors, is_optimistic, is_uncalibrated, is_stale,
  {confounded("test_set")}
from classifier_errors
where {_COMPARED} and {covered}
order by {order}, errors, classifier""",
            name="classifiers",
            alt=f"Strip plots of the classifiers' errors with {say.joined(panels)}.",
            draw=_draw,
        )
    yield Listing(
        "Mean errors over the classifiers",
        "With the standard deviation between classifiers.",
        f"""select *, (select bool_or(is_uncalibrated) from classifier_errors as each
  where each.panel = means.panel and each.test_set = means.test_set) as is_uncalibrated,
  {confounded("test_set")}
from signature_errors as means
where n_classifiers > 1 and {covered}
order by {order}""",
        columns=[
            Column("Test set", lambda row: _named(row["test_set"]), "key"),
            say.text_column("Panel", "panel"),
            say.number_column("Classifiers", "n_classifiers", "d"),
            *(Column(heading, partial(_mean, kind), group="Errors") for kind, heading in _KINDS.items()),
            say.number_column("Accuracy", "agreement", ".1%"),
            say.CAUTIONS,
        ],
    )
    tables = [(name, some) for name in sets for _, _, some in pages(by_set[name], 5)]
    for index, (name, some) in enumerate(tables):
        yield _by_classifier(name, some, is_extra=index >= _MOST_TABLES)


def _named(test_set: str) -> str:
    return "all test sets" if test_set == _ALL else test_set


def _mean(kind: str, row: Row) -> Cell:
    return Cell(say.number(row[f"mean_{kind}"]), f"± {say.number(row[f'sd_{kind}'])}")


def _by_classifier(test_set: str, panels: Sequence[str], *, is_extra: bool) -> Listing:
    def cell(panel: str, kind: str, row: Row) -> Cell:
        own = row["panels"].get(panel)
        if own is None:
            return Cell(say.NOTHING)
        if kind != "errors":
            return Cell("", say.count(own[kind]))
        return Cell(say.count(own[kind]) + say.signs(own), is_strong=own["is_best"])

    def arrange(rows: Rows) -> Rows:
        return [
            {"classifier": name, "panels": {row["panel"]: row for row in own}}
            for name, own in grouped(rows, "classifier").items()
        ]

    return Listing(
        f"Errors on {_named(test_set)}, by classifier and signature",
        "Fractions are means over the seeds of a classifier with a random part. Bold is a signature's fewest errors, "
        "which is optimistic as the best of several.",
        f"""select classifier, panel, errors, case_errors, control_errors,
  errors = min(errors) over (partition by panel) as is_best, is_optimistic, is_uncalibrated, is_stale,
  {confounded("test_set")}
from classifier_errors
where {_COMPARED} and test_set = {literal(test_set)}
  and {among("panel", panels)}
order by {in_order("classifier", CLASSIFIERS)},
  classifier, panel""",
        columns=[
            say.text_column("Classifier", "classifier"),
            *(
                Column(heading.replace("Controls", "Ctrls"), partial(cell, panel, kind), "number " + kind, panel)
                for panel in panels
                for kind, heading in _KINDS.items()
            ),
        ],
        arrange=arrange,
        is_extra=is_extra,
    )


def _draw(rows: Rows) -> Figure:
    sets, panels = grouped(rows, "test_set"), grouped(rows, "panel")
    labels = [say.marked(plain(panel, 40), *own) for panel, own in panels.items()]
    columns = min(3, len(sets))
    figure, all_axes = canvas.sheet(
        rows, len(sets), height=0.28 * len(panels) + 0.1, columns=columns, left=canvas.room_for(labels), gap=0.3
    )
    for index, (axes, (name, own)) in enumerate(zip(all_axes, sets.items(), strict=True)):
        canvas.name_rows(axes, labels, is_named=index % columns == 0)
        axes.set(title=plain(_named(name), 60 // columns), xlabel="Errors")
        axes.locator_params(axis="x", nbins=5, integer=True)
        for panel, results in grouped(own, "panel").items():
            y, errors = list(panels).index(panel), [row["errors"] for row in results]
            spread = 0.1 * (np.arange(len(errors)) % 5 - 2)
            axes.plot(errors, y + spread, **dot(colours.BLUE), markersize=3, alpha=0.6, markeredgewidth=0)
            axes.plot([np.mean(errors)] * 2, [y - 0.36, y + 0.36], color=colours.INK)
    return figure
