"""Panels against random signatures, shuffled labels, random pools, and each other."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from panelhouse.analysis.vocabulary import Test
from panelhouse.report import canvas, colours
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Cell, Chart, Column, Exhibit, Listing, Row, Rows, grouped, pages
from panelhouse.report.outcome_words import METRICS
from panelhouse.report.scope import Scope, among, confounded

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RIVALS = {
    Test.RANDOM_SIGNATURES: "{n_draws:,} random signatures of {size}",
    Test.PERMUTATION: "{n_draws:,} shuffles of the labels",
    Test.RANDOM_POOLS: "{n_draws:,} random pools",
    Test.DELONG: "{other}, by DeLong's test",
}
_STATISTICS = METRICS | {"errors": "Errors", "auc difference": "AUC difference"}


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    query = f"""select run_id, test_id, panel, cohort, test, classifier, size, other, n_draws, statistic,
  observed, ci_low, ci_high, p_value, is_optimistic, is_stale,
  {confounded("cohort")}
from significance_tests
where {scope.of_results}
  and (test != 'delong' or {among("other", scope.names)})
order by run_id, test_id"""
    drawn = [test for test in scope.rows(query) if test["test"] != Test.DELONG]
    for page, ending, tests in pages(drawn, 6):
        keys = ", ".join(f"({test['run_id']}, {test['test_id']})" for test in tests)
        yield Chart(
            "Each panel among its random rivals",
            "Histograms of the random draws, each a mean over the classifier's seeds. The line is the panel itself.",
            f"""with tests as (
{query}
)
select tests.*, draw, avg(value) as value
from tests join (select run_id, test_id, draw, value from random_draws) using (run_id, test_id)
where (run_id, test_id) in ({keys})
group by all
order by run_id, test_id, draw""",
            name=f"chance{ending}",
            alt=f"Histograms of random draws, with lines for {say.joined(test['panel'] for test in tests)}.",
            draw=_draw,
            is_extra=page > 0,
        )
    yield Listing(
        "Tests",
        "Against random draws, p is the share that do as well as the panel, counting the panel itself.",
        query,
        columns=[
            say.PANEL,
            say.COHORT,
            Column("Against", lambda row: Cell(_rivals(row), row["classifier"] or ""), "text"),
            Column("Statistic", lambda row: _STATISTICS[row["statistic"]], "text"),
            say.interval_column("Observed", "observed", "ci"),
            say.p_column("p", "p_value"),
            say.CAUTIONS,
        ],
    )
    for index, test in enumerate(test for test in drawn if test["test"] == Test.RANDOM_SIGNATURES):
        yield _signatures(test, is_extra=index >= 2 or test["n_draws"] > 40)


def _rivals(row: Row) -> str:
    return _RIVALS[row["test"]].format(**row)


def _signatures(test: Row, *, is_extra: bool) -> Listing:
    def of_seed(seed: int, row: Row) -> str:
        return say.count(row["errors_by_seed"][seed]) if seed < len(row["errors_by_seed"]) else ""

    return Listing(
        f"Errors of {_rivals(test)} on {test['cohort']}",
        f"The rivals of {test['panel']}, under {test['classifier']}, from best to worst.",
        f"""select draw, any_value(feature_ids) as feature_ids, list(value order by repeat) as errors_by_seed,
  avg(value) as errors, is_stale
from random_draws
where run_id = {test["run_id"]} and test_id = {test["test_id"]}
group by all
order by errors, draw""",
        columns=[
            say.text_column("Signature", "draw"),
            *(Column(str(seed + 1), partial(of_seed, seed), group="Seed") for seed in range(10)),
            Column("Mean", lambda row: Cell(say.number(row["errors"], ".1f"), is_strong=True)),
            say.CAUTIONS,
        ],
        is_extra=is_extra,
    )


def _draw(rows: Rows) -> Figure:
    tests = grouped(rows, "run_id", "test_id")
    figure, all_axes = canvas.sheet(rows, len(tests), height=1.4, columns=2, above=0.55)
    for axes, draws in zip(all_axes, tests.values(), strict=True):
        test = draws[0]
        values = [row["value"] for row in draws if row["value"] is not None]
        axes.hist(values, bins=min(30, 5 + len(values) // 4), color=colours.SKY, edgecolor="white", linewidth=0.6)
        axes.set(xlabel=f"{_STATISTICS[test['statistic']]} of {_rivals(test)}", ylabel="Draws")
        axes.locator_params(axis="y", nbins=4, integer=True)
        axes.set_title(canvas.wrapped(f"{test['panel']} on {test['cohort']}", 42), pad=16)
        if test["observed"] is not None:
            axes.axvline(test["observed"], color=colours.VERMILION)
            label, top = say.marked(f"{test['observed']:.3g}", test), axes.get_xaxis_transform()
            axes.text(test["observed"], 1.02, label, transform=top, ha="center", va="bottom", weight="bold")
    return figure
