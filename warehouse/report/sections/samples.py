"""Who was analysed: the flow from file to cohort, and the cohorts' make-up."""

from collections.abc import Iterator

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from panelhouse.report import canvas
from panelhouse.report import wording as say
from panelhouse.report.canvas import plain
from panelhouse.report.exhibits import Cell, Chart, Column, Exhibit, Listing, Rows, grouped, pages
from panelhouse.report.scope import Scope, among, in_order

_REASONS = 3
_PITCH = 0.85


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    order = in_order("cohort", scope.cohorts)
    for page, ending, cohorts in pages(scope.cohorts, 8):
        yield Chart(
            "Sample flow",
            "From each dataset as it was loaded to the cases and controls that were analysed.",
            f"""select cohort, dataset, n_cases, n_controls, exclusion_reason, count(*) as n_samples
from samples join cohort_summaries using (cohort)
where {among("cohort", cohorts)}
group by cohort, dataset, n_cases, n_controls, exclusion_reason
order by {in_order("cohort", cohorts)}, n_samples desc, exclusion_reason""",
            name=f"sample-flow{ending}",
            alt=f"Flow chart of the samples loaded, excluded and analysed in {say.joined(cohorts)}.",
            draw=_flow,
            is_extra=page > 0,
        )
    yield Listing(
        "The cohorts",
        "Included samples by class. Age, where it is known, is the median with the range.",
        f"""select cohort, scale, n_candidates, is_case, string_agg(distinct label, ', ' order by label) as labels,
  count(*) as n_samples, median(age) as age, min(age) as age_low, max(age) as age_high,
  avg((sex = 'female')::integer) as share_female
from samples join cohort_summaries using (cohort)
where {among("cohort", scope.cohorts)} and exclusion_reason is null
group by cohort, scale, n_candidates, is_case
order by {order}, is_case desc""",
        columns=[
            say.COHORT,
            Column("Features", lambda row: say.count(row["n_candidates"]), "key"),
            Column("Scale", lambda row: row["scale"].replace("none", "as loaded"), "key"),
            Column("Class", lambda row: Cell("Cases" if row["is_case"] else "Controls", row["labels"] or ""), "text"),
            say.number_column("Samples", "n_samples", ","),
            say.interval_column("Age", "age", "age", ".3g"),
            say.number_column("Female", "share_female", ".0%"),
        ],
    )


def _flow(rows: Rows) -> Figure:
    cohorts = grouped(rows, "cohort")
    height = _PITCH * len(cohorts)
    figure, [axes] = canvas.sheet(rows, height=height, left=0.05, above=0.05, below=0)
    axes.set(xlim=(-0.02, 7.02), ylim=(height, 0))
    axes.set_axis_off()
    for index, (cohort, own) in enumerate(cohorts.items()):
        top, first = index * _PITCH + 0.02, own[0]
        boxes = [
            (0.0, first["dataset"], f"{sum(row['n_samples'] for row in own):,} samples loaded", canvas.GREY),
            (5.1, cohort, f"{first['n_cases']:,} cases, {first['n_controls']:,} controls", canvas.BLUE),
        ]
        for x, name, counted, colour in boxes:
            axes.add_patch(Rectangle((x, top), 1.9, 0.56, facecolor=canvas.WASH, edgecolor=colour, linewidth=0.7))
            axes.text(x + 0.1, top + 0.23, plain(name, 23), weight="bold")
            axes.text(x + 0.1, top + 0.42, counted)
        y = top + 0.17
        axes.plot([1.9, 5.04], [y, y], color=canvas.GREY, linewidth=0.7, marker=">", markevery=[1], markersize=4)
        excluded = [(row["n_samples"], row["exclusion_reason"]) for row in own if row["exclusion_reason"]]
        total = sum(n for n, _ in excluded)
        axes.text(2.1, y - 0.05, f"{total:,} excluded" if total else "none excluded")
        if len(excluded) > _REASONS:
            excluded[_REASONS - 1 :] = [(sum(n for n, _ in excluded[_REASONS - 1 :]), "other reasons")]
        for line, (n, reason) in enumerate(excluded):
            axes.text(2.1, y + 0.16 + 0.14 * line, f"{plain(reason, 46)}: {n:,}", color=canvas.GREY, size=7)
    return figure
