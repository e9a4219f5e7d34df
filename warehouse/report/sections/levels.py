"""The markers' levels and direction, in each panel's own cohorts and in those that it was validated on."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from panelhouse.analysis.hazard_ratios import log_hazard_ratios
from panelhouse.analysis.metrics.intervals import Z
from panelhouse.analysis.vocabulary import OutcomeKind
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Cell, Column, Exhibit, Listing, Row, Rows, grouped
from panelhouse.report.outcome_words import GROUP
from panelhouse.report.predictions import ranged
from panelhouse.report.scope import Scope, among, in_order, literal

TITLE = "The markers' levels and direction"

_DIRECTIONS = {
    OutcomeKind.TWO_CLASSES: "In cases",
    OutcomeKind.TIME_TO_EVENT: "At higher risk",
    OutcomeKind.NUMBER: "At higher numbers",
    OutcomeKind.SEVERAL_CLASSES: "Highest in",
}
_EFFECTS = {OutcomeKind.TIME_TO_EVENT: "Hazard ratio per SD", OutcomeKind.NUMBER: "Correlation"}
_FOR_EFFECTS = {
    OutcomeKind.TIME_TO_EVENT: "list([value, time, samples.is_case::integer] order by sample_id)\n"
    "    filter (where is_first and value is not null) as followed",
    OutcomeKind.NUMBER: "corr(value, outcome_value) filter (where is_first) as correlation,\n"
    "  count(value) filter (where is_first) as n_subjects",
}


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    # Named in the query, so that only their arrays are unpacked.
    features = scope.rows(
        f"""select feature_id from panel_members where {scope.of_panels}
        union select matched_feature_id from feature_matches where {scope.of_panels} order by 1"""
    )
    found = scope.rows(
        f"""select outcome, {GROUP} as name from samples join cohort_summaries using (cohort)
        where exclusion_code is null and {among("cohort", scope.cohorts)}
        group by all order by outcome desc, bool_or(is_case) desc, name"""
    )
    for kind, own in grouped(found, "outcome").items():
        groups = [row["name"] for row in own]
        of_effects = " Effects are unadjusted, on each subject's first sample, with 95% intervals."
        yield Listing(
            TITLE if kind == OutcomeKind.TWO_CLASSES else f"{TITLE}: {kind}",
            "Medians with quartiles, on each cohort's own scale and before correction. The first cohort of each marker "
            "is the one that the panel belongs to; a direction in bold differs from that one's."
            + (of_effects if kind in _EFFECTS else ""),
            _query(scope, kind, groups, [row["feature_id"] for row in features]),
            columns=[
                Column("Marker", say.marker, "key"),
                Column("Cohort", _measured_in, "text"),
                *(Column(name, partial(_quartiles, n), "ranged") for n, name in enumerate(groups, 1)),
                *([say.interval_column(_EFFECTS[kind], "effect", "effect", ".2f")] if kind in _EFFECTS else []),
                Column(_DIRECTIONS[kind], lambda row: Cell(row["direction"], is_strong=row["is_reversed"]), "text"),
                Column("Missing", lambda row: say.number(row["share_missing"] or None, ".0%")),
                say.CAUTIONS,
            ],
            arrange=partial(_with_directions, kind, groups),
            under="panel",
        )


def _query(scope: Scope, kind: OutcomeKind, groups: Sequence[str], features: Sequence[str]) -> str:
    columns = [
        f"quantile_cont(value, [0.25, 0.5, 0.75]) filter (where group_name = {literal(name)}) as levels_{number}"
        for number, name in enumerate(groups, 1)
    ]
    summaries = ",\n  ".join(filter(None, [*columns, _FOR_EFFECTS.get(kind)]))
    return f"""with measured as (
  select panel, position, feature_id, gene_symbol, cohort, feature_id as measured_as, true as is_own from panel_members
  union all
  select panel, position, feature_id, gene_symbol, feature_matches.cohort, matched_feature_id, false
  from feature_matches join panel_members using (panel, feature_id)
  where feature_matches.cohort != panel_members.cohort and not feature_matches.is_stale
  union
  select panel, position, feature_id, gene_symbol, unnest(pooled_with), feature_id, false
  from panel_members join (select panel, pooled_with from panels) using (panel)
), people as (
  select samples.*, {GROUP} as group_name,
    row_number() over (partition by cohort, coalesce(subject, sample_id) order by sample_id) = 1 as is_first
  from samples join cohort_summaries using (cohort)
  where exclusion_code is null and outcome = {literal(kind)} and {among("cohort", scope.cohorts)}
), summaries as (
  select cohort, feature_id as measured_as, avg((value is null)::integer) as share_missing,
  {summaries}
  from expression join people as samples using (cohort, sample_id)
  where {among("feature_id", features)}
  group by cohort, feature_id
)
select panel, feature_id, gene_symbol, summaries.*,
  (panel, cohort) in (select (panel, chosen_on) from panel_choosers) as is_optimistic
from measured join summaries using (cohort, measured_as)
where {scope.of_panels}
order by {in_order("panel", scope.names)}, position, is_own desc, cohort, measured_as"""


def _measured_in(row: Row) -> Cell:
    return Cell(row["cohort"], "" if row["measured_as"] == row["feature_id"] else f"as {row['measured_as']}")


def _quartiles(number: int, row: Row) -> Cell:
    low, median, high = row[f"levels_{number}"] or (None, None, None)
    return say.with_range(median, low, high)


def _with_directions(kind: OutcomeKind, groups: Sequence[str], rows: Rows) -> Rows:
    lines = []
    for own in grouped(rows, "panel", "feature_id").values():
        measured = [row | ranged("effect", _effect(row)) for row in own]
        directions = [_direction(kind, groups, row) for row in measured]
        for row, direction in zip(measured, directions, strict=True):
            both = {direction, directions[0]}
            lines.append(row | {"direction": direction, "is_reversed": len(both - {"", "the same"}) == 2})
    return lines


def _effect(row: Row) -> tuple[float, float, float] | None:
    margins = Z * np.array([0, -1, 1])
    if row.get("followed"):
        value, time, is_event = np.array(row["followed"]).T
        found = log_hazard_ratios(value[:, None], time, is_event > 0, np.empty((len(time), 0)))
        with np.errstate(over="ignore"):
            return tuple(np.exp(found.size[0] + margins * np.sqrt(found.variance[0])).tolist())
    if row.get("n_subjects", 0) > 3:
        middle = np.arctanh(row["correlation"] * (1 - 1e-12))
        return tuple(np.tanh(middle + margins / np.sqrt(row["n_subjects"] - 3)).tolist())
    return None


def _direction(kind: OutcomeKind, groups: Sequence[str], row: Row) -> str:
    medians = {name: row[f"levels_{n}"][1] for n, name in enumerate(groups, 1) if row[f"levels_{n}"]}
    if kind in _EFFECTS:
        no_effect = 1 if kind == OutcomeKind.TIME_TO_EVENT else 0
        return "" if row["effect"] is None else _higher_or_lower(row["effect"] - no_effect)
    if len(medians) < 2:
        return ""
    if kind == OutcomeKind.TWO_CLASSES:
        return _higher_or_lower(medians["Cases"] - medians["Controls"])
    return say.joined(name for name, median in medians.items() if median == max(medians.values()))


def _higher_or_lower(difference: float) -> str:
    if not difference:
        return "the same"
    return "higher" if difference > 0 else "lower"
