"""The flow of samples from each dataset. Cohorts of one dataset that share no sample are a split of it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from panelhouse.marts.exclusions import SampleExclusion
from panelhouse.report import canvas, colours
from panelhouse.report import wording as say
from panelhouse.report.canvas import plain, wrapped
from panelhouse.report.exhibits import Chart, Exhibit, Row, Rows, grouped, pages
from panelhouse.report.scope import Scope, among, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

TITLE = "Sample flow"
_REASONS = 3
_PITCH = 0.85
_BOX = 1.9, 0.64
_FORK, _RIGHT = 4.85, 5.1


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    """An excluded sample has the reason of the cohort that came nearest to taking it. Filters apply by name."""
    for page, ending, splits in pages(_splits(scope), 8):
        cohorts = [cohort for split in splits for cohort in split]
        numbered = ", ".join(f"({n}, {literal(cohort)})" for n, split in enumerate(splits, 1) for cohort in split)
        yield Chart(
            TITLE,
            "From each dataset as it was loaded to the samples that were analysed. Cohorts that share no sample branch "
            "from one dataset.",
            f"""with fates as (
  select split, dataset, samples.*
  from (values {numbered}) as splits (split, cohort)
  join samples using (cohort) join cohort_summaries using (cohort)
  qualify row_number() over (
    partition by split, sample_id
    order by exclusion_code is not null, exclusion_code = '{SampleExclusion.FILTERED_OUT}',
      exclusion_code = '{SampleExclusion.OTHER_LABEL}', exclusion_reason desc, cohort
  ) = 1
)
select split, dataset, exclusion_reason, if(exclusion_reason is null, cohort, null) as cohort, count(*) as n_samples,
  count(*) filter (where is_case) as n_cases, count(*) filter (where not is_case) as n_controls,
  count(time) as n_timed
from fates
group by all
order by split, n_samples desc, exclusion_reason, cohort""",
            name=f"sample-flow{ending}",
            alt=f"Flow chart of the samples loaded, excluded and analysed in {say.joined(cohorts)}.",
            draw=_draw,
            is_extra=page > 0,
        )


def _splits(scope: Scope) -> list[list[str]]:
    """Each cohort joins the first group of its dataset that has none of its samples."""
    rows = scope.rows(
        f"""select cohort, dataset, list(sample_id) filter (where exclusion_code is null) as included
        from samples join cohort_summaries using (cohort) where {among("cohort", scope.cohorts)} group by all"""
    )
    splits: list[tuple[str, set[str], list[str]]] = []
    for row in sorted(rows, key=lambda row: scope.cohorts.index(row["cohort"])):
        included = set(row["included"] or ())
        for dataset, taken, cohorts in splits:
            if dataset == row["dataset"] and not taken & included:
                taken |= included
                cohorts.append(row["cohort"])
                break
        else:
            splits.append((row["dataset"], included, [row["cohort"]]))
    return [cohorts for _, _, cohorts in splits]


def _draw(rows: Rows) -> Figure:
    splits = [(own, [row for row in own if row["cohort"]]) for own in grouped(rows, "split").values()]
    height = _PITCH * sum(max(1, len(cohorts)) for _, cohorts in splits)
    figure, [axes] = canvas.sheet(rows, height=height, left=0.05, above=0.05, below=0)
    axes.set(xlim=(-0.02, 7.02), ylim=(height, 0))
    axes.set_axis_off()
    top = 0.02
    for own, cohorts in splits:
        y = top + 0.17
        _box(axes, 0, top, own[0]["dataset"], f"{sum(row['n_samples'] for row in own):,} samples loaded", colours.GREY)
        _exclusions(axes, y, [(row["n_samples"], row["exclusion_reason"]) for row in own if row["exclusion_reason"]])
        for index, row in enumerate(cohorts):
            down = index * _PITCH
            _box(axes, _RIGHT, top + down, row["cohort"], _counted(row), colours.BLUE)
            path = [_BOX[0], _FORK, _FORK, _RIGHT - 0.06], [y, y, y + down, y + down]
            axes.plot(*path, color=colours.GREY, linewidth=0.7, marker=">", markevery=[3], markersize=4)
        if len(cohorts) > 1:
            axes.text(_FORK, y - 0.05, "split", ha="center")
        top += _PITCH * max(1, len(cohorts))
    return figure


def _counted(row: Row) -> str:
    if row["n_cases"] + row["n_controls"] < row["n_samples"]:
        return f"{row['n_samples']:,} samples"
    if row["n_timed"]:
        return f"{row['n_cases']:,} events, {row['n_controls']:,} censored"
    return f"{row['n_cases']:,} cases, {row['n_controls']:,} controls"


def _box(axes: Axes, x: float, top: float, name: str, counted: str, colour: str) -> None:
    canvas.rectangle(axes, (x, top), *_BOX, facecolor=colours.WASH, edgecolor=colour, linewidth=0.7)
    axes.text(x + 0.1, top + 0.21, wrapped(name, 23), weight="bold", va="center")
    axes.text(x + 0.1, top + 0.52, counted)


def _exclusions(axes: Axes, y: float, excluded: list[tuple[int, str]]) -> None:
    total = sum(n for n, _ in excluded)
    axes.text(2.1, y - 0.05, f"{total:,} excluded" if total else "none excluded")
    if len(excluded) > _REASONS:
        excluded[_REASONS - 1 :] = [(sum(n for n, _ in excluded[_REASONS - 1 :]), "other reasons")]
    for line, (n, reason) in enumerate(excluded):
        axes.text(2.1, y + 0.16 + 0.14 * line, f"{plain(reason, 48)}: {n:,}", color=colours.GREY, size=7)
