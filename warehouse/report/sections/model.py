"""Each model as an equation, and what was done to the values."""

from collections.abc import Iterator

from panelhouse.analysis.vocabulary import Form
from panelhouse.report import origins
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Column, Exhibit, Listing, Passage, Row, Rows, grouped
from panelhouse.report.outcome_words import SCORES
from panelhouse.report.scope import Scope, in_order

EQUATIONS = "Equations"
PREPARATION = "What was done to the values"

_MINUS, _TIMES = "\N{MINUS SIGN}", "\N{MULTIPLICATION SIGN}"
_DIGITS = ".5g"


def equations(scope: Scope) -> Iterator[Exhibit]:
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
join (select panel, run_id as made_in, scale, outcome from panels left join cohort_summaries using (cohort))
  using (panel)
where model_equations.run_id >= made_in and {scope.of_panels}
order by {in_order("panel", scope.names)}, classifier, position""",
        template="equations",
        arrange=lambda rows: [_equation(own) for own in grouped(rows, "panel", "classifier").values()],
    )


def preparation(scope: Scope) -> Iterator[Exhibit]:
    yield Listing(
        PREPARATION,
        "Shares are of the candidate features' values in the included samples. The methods describe each step.",
        f"""with sizes as (
  select cohort, n_candidates * n_included as n_cells, sum(n_values) as n_values, any_value(share_floored) as floored
  from cohort_features join cohort_summaries using (cohort) join cohort_scales using (cohort)
  where exclusion_reason is null group by all
), shares as (
  select panel, 1 - sum(n_values) / sum(n_cells) as share_missing, weighted_avg(floored, n_cells) as share_floored
  from (select panel, unnest([cohort] || coalesce(pooled_with, [])) as cohort from panels) join sizes using (cohort)
  group by panel
)
select panel, cohort, pooled_with, scale, normalise, n_candidates, share_missing, share_floored,
  (select list(n || ' ' || reason order by reason) from (
     select reason, count(*) as n from set_aside_features as aside where aside.panel = panels.panel group by reason
  )) as set_aside,
  (select min(sentence) from run_steps where run_steps.run_id = panels.run_id and step = 'impute') as filling,
  (select min(sentence) from run_steps where run_steps.run_id = panels.run_id and step in ('normalise', 'quantile'))
    as normalising,
  impute, is_stale
from panels join shares using (panel)
join (select cohort, n_candidates from cohort_summaries) using (cohort)
join (select cohort, scale, normalise from cohort_scales) using (cohort)
join (select cohort, impute from ph_raw.cohort_definitions) using (cohort)
where {scope.of_panels}
order by {in_order("panel", scope.names)}""",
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
            "Scale": say.scale(row) + floored,
            "Normalised": row["normalising"] or row["normalise"],
            "Imputed": f"{row['share_missing']:.1%} are gaps. {filling}" if row["share_missing"] else "no gaps",
            "Set aside": f"{'; '.join(row['set_aside'] or ['none'])} (of {row['n_candidates']:,} features)",
        }
        alike.setdefault((origins.cohorts(row), tuple(steps.items())), []).append(row)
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
