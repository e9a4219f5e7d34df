"""Each model as an equation, its markers' direction in each cohort, and what was done to the values."""

from collections.abc import Iterator

from panelhouse.analysis.models.equation import Form
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Cell, Column, Exhibit, Listing, Passage, Row, Rows, grouped
from panelhouse.report.outcome_words import SCORES
from panelhouse.report.scope import Scope, among, in_order

EQUATIONS = "Equations"
DIRECTIONS = "The markers' levels and direction"
PREPARATION = "What was done to the values"

_MINUS, _TIMES = "\N{MINUS SIGN}", "\N{MULTIPLICATION SIGN}"
_DIGITS = ".5g"


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    order = in_order("panel", scope.names)
    # Named in the query, so that only their arrays are unpacked.
    features = scope.rows(
        f"""select feature_id from panel_members where {scope.of_panels}
        union select matched_feature_id from feature_matches where {scope.of_panels} order by 1"""
    )
    yield Passage(
        EQUATIONS,
        "Each model as fitted to all of its training samples. A marker's name stands for its value on the cohort's "
        "scale, after any normalisation; a category in brackets counts 1 or 0. To score new samples, use the file from "
        "panelhouse export, which also has the normalisation, the floors and the values that fill gaps. A radial SVM "
        "has no equation of this kind.",
        f"""select panel, classifier, train_cohort, scale, threshold, is_tie_a_case, is_log_odds, outcome,
  horizon, baseline_hazard, model_equations.is_stale, class_name,
  form, term, coefficient, feature_id, gene_symbol, centre, factor
from model_equations join model_terms using (panel, classifier)
left join (select panel, feature_id, gene_symbol from panel_members) using (panel, feature_id)
left join (select panel, scale, outcome from panels join cohort_summaries using (cohort)) using (panel)
where {scope.of_panels}
order by {order}, classifier, position""",
        template="equations",
        arrange=lambda rows: [_equation(own) for own in grouped(rows, "panel", "classifier").values()],
    )
    yield Listing(
        DIRECTIONS,
        "Medians with quartiles, on each cohort's own scale and before correction. The first cohort of each marker "
        "is the one that the panel belongs to; a direction in bold is the opposite of that one's.",
        f"""with measured as (
  select panel, position, feature_id, gene_symbol, cohort, feature_id as measured_as, true as is_own from panel_members
  union all
  select panel, position, feature_id, gene_symbol, feature_matches.cohort, matched_feature_id, false
  from feature_matches join panel_members using (panel, feature_id)
  where feature_matches.cohort != panel_members.cohort and not feature_matches.is_stale
)
select panel, measured.feature_id, gene_symbol, measured.cohort, measured_as,
  quantile_cont(value, [0.25, 0.5, 0.75]) filter (where is_case) as cases,
  quantile_cont(value, [0.25, 0.5, 0.75]) filter (where not is_case) as controls,
  avg((value is null)::integer) as share_missing
from measured
join (from expression where {among("feature_id", (row["feature_id"] for row in features))}) as levels
  on levels.cohort = measured.cohort and levels.feature_id = measured_as
where measured.cohort in (select cohort from cohort_summaries where outcome = 'two classes')
  and {scope.of_panels} and {scope.of_cohorts.replace("cohort in", "measured.cohort in", 1)}
group by panel, position, measured.feature_id, gene_symbol, is_own, measured.cohort, measured_as
order by {order}, position, is_own desc, measured.cohort, measured_as""",
        columns=[
            Column("Marker", say.marker, "key"),
            Column("Cohort", _measured_in, "text"),
            Column("Cases", lambda row: _quartiles(row["cases"]), "ranged"),
            Column("Controls", lambda row: _quartiles(row["controls"]), "ranged"),
            Column("In cases", lambda row: Cell(row["direction"], is_strong=row["is_reversed"]), "text"),
            Column("Missing", lambda row: say.number(row["share_missing"] or None, ".0%")),
        ],
        arrange=_with_directions,
        under="panel",
    )
    yield Listing(
        PREPARATION,
        "Shares are of the candidate features' values in the included samples. The methods describe each step.",
        f"""select panel, cohort, scale, normalise, n_candidates,
  1 - n_values / (n_candidates * n_samples) as share_missing, share_floored,
  (select list(n || ' ' || reason order by reason) from (
     select reason, count(*) as n from set_aside_features as aside where aside.panel = panels.panel group by reason
  )) as set_aside,
  (select min(sentence) from run_steps where run_steps.run_id = panels.run_id and step = 'impute') as filling,
  impute, is_stale
from panels
join (select cohort, n_candidates from cohort_summaries) using (cohort)
join (select cohort, scale, normalise, share_floored from cohort_scales) using (cohort)
join (select cohort, impute from ph_raw.cohort_definitions) using (cohort)
join (select cohort, count(*) as n_samples from samples where exclusion_reason is null group by cohort) using (cohort)
join (select cohort, sum(n_values) as n_values from cohort_features where exclusion_reason is null group by cohort)
  using (cohort)
where {scope.of_panels}
order by {order}""",
        columns=[say.text_column("Step", "step"), Column("What", lambda row: row["what"], "wide"), say.CAUTIONS],
        arrange=_steps,
        under="heading",
    )


def _steps(panels: Rows) -> Rows:
    """Panels of one cohort that were treated alike share their lines."""
    alike: dict[tuple[str, tuple[tuple[str, str], ...]], list[Row]] = {}
    for row in panels:
        floored = f"; {row['share_floored']:.2%} of the values were raised to a floor" if row["share_floored"] else ""
        filling = row["filling"] or f"The rule for filling them is {row['impute']}."
        steps = {
            "Scale": row["scale"].replace("none", "as loaded") + floored,
            "Normalised": row["normalise"],
            "Imputed": f"{row['share_missing']:.1%} are gaps. {filling}" if row["share_missing"] else "no gaps",
            "Set aside": f"Of {row['n_candidates']:,} features: {'; '.join(row['set_aside'] or ['none'])}",
        }
        alike.setdefault((row["cohort"], tuple(steps.items())), []).append(row)
    return [
        own[0] | {"heading": f"{cohort}, for {say.joined(row['panel'] for row in own)}", "step": step, "what": what}
        for (cohort, said), own in alike.items()
        for step, what in said
    ]


def _equation(terms: Rows) -> Row:
    first = terms[0]
    lines = []
    for class_name, (constant, *others) in grouped(terms, "class_name").items():
        name = "score" if class_name is None else f"score of {class_name}"
        lines.append(f"{name} = {say.number(constant['coefficient'], _DIGITS)}")
        lines += [f"      {_signed(term['coefficient'])} {_TIMES} {_term(term)}" for term in others]
    cut = say.number(first["threshold"], _DIGITS)
    said = [f"The scale is {first['scale']}."] if first["scale"] not in (None, "none") else []
    if first["threshold"] is None:
        said.append(SCORES.get(first["outcome"], ""))
    else:
        said.append(f"A score {f'of {cut} or more' if first['is_tie_a_case'] else f'above {cut}'} is called a case.")
    if first["horizon"] is not None:
        hazard = f"{first['baseline_hazard']:{_DIGITS}} {_TIMES} exp(score)"
        said.append(f"The risk of an event by the time {first['horizon']:g} is 1 {_MINUS} exp({_MINUS}{hazard}).")
    if first["is_log_odds"]:
        said.append(f"The probability of a case is 1 / (1 + exp({_MINUS}score)), at the training share of cases.")
    heading = say.marked(f"{first['panel']}: {first['classifier']}, trained on {first['train_cohort']}", first)
    return {"heading": heading, "lines": lines, "text": " ".join(said)}


def _signed(number: float) -> str:
    return f"{_MINUS if number < 0 else '+'} {abs(number):{_DIGITS}}"


def _term(row: Row) -> str:
    if row["form"] == Form.COVARIATE:
        return f"[{row['term']}]" if "=" in row["term"] else str(row["term"])
    if row["form"] == Form.VALUE:
        return say.marker(row)
    damped = f"asinh({say.number(row['factor'], _DIGITS)} {_TIMES} ({say.marker(row)} {_signed(-row['centre'])}))"
    return damped if row["form"] == Form.ASINH else f"|{damped}|"


def _measured_in(row: Row) -> Cell:
    return Cell(row["cohort"], "" if row["measured_as"] == row["feature_id"] else f"as {row['measured_as']}")


def _quartiles(values: list[float] | None) -> Cell:
    if values is None:
        return Cell(say.NOTHING)
    low, median, high = values
    return Cell(say.number(median, ".4g"), say.interval(low, high, ".4g"))


def _with_directions(rows: Rows) -> Rows:
    lines = []
    for own in grouped(rows, "panel", "feature_id").values():
        directions = [_direction(row) for row in own]
        for row, direction in zip(own, directions, strict=True):
            is_reversed = {direction, directions[0]} == {"higher", "lower"}
            lines.append(row | {"direction": direction, "is_reversed": is_reversed})
    return lines


def _direction(row: Row) -> str:
    if row["cases"] is None or row["controls"] is None:
        return ""
    difference = row["cases"][1] - row["controls"][1]
    return "the same" if not difference else "higher" if difference > 0 else "lower"
