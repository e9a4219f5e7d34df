"""What was done to the values before each model."""

from collections.abc import Iterator
from functools import partial

from panelhouse.report import wording as say
from panelhouse.report.exhibits import Exhibit, Passage, Rows, grouped
from panelhouse.report.scope import Scope

OF_A_PANEL = "step in ('set aside', 'threshold')"
"""The steps that are told with a panel's selection, since other models of its cohort may lack them."""

_MOST_CLASSIFIERS = 3


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    yield Passage(
        "Preprocessing",
        "",
        f"""with models as (
  select run_id, panel, classifier from panels where {scope.of_panels}
  union select run_id, panel, classifier from estimates
  where classifier not in ('covariates', 'combined') and {scope.of_results}
), steps as (
  select run_id, cohort, list(sentence order by position) as sentences
  from run_steps where not {OF_A_PANEL} group by all
)
from models left join steps using (run_id)
order by all""",
        template="paragraphs",
        arrange=partial(_paragraphs, _unrecorded(scope)),
    )


def _unrecorded(scope: Scope) -> Rows:
    recorded = grouped(scope.rows("select distinct run_id from run_steps"), "run_id")
    older = [row for row in scope.estimates if row["run_id"] not in recorded]
    if not older:
        return []
    from panelhouse.report.methods.unrecorded_steps import unrecorded_steps

    return unrecorded_steps(scope, older)


def _paragraphs(unrecorded: Rows, models: Rows) -> list[str]:
    """One for the models that were treated alike."""
    told = [row | {"text": " ".join(row["sentences"])} for row in [*models, *unrecorded] if row["sentences"]]
    alike = grouped(told, "text")
    said = [text if len(alike) == 1 else f"For {_models(own)}: {text}" for text, own in alike.items()]
    return [f"{text} All that these steps learned came from training samples." for text in said]


def _models(rows: Rows) -> str:
    panels, classifiers, cohorts = (list(grouped(rows, name)) for name in ("panel", "classifier", "cohort"))
    under = f" under {say.joined(classifiers)}" if len(classifiers) <= _MOST_CLASSIFIERS else ""
    return f"{say.joined(panels)}{under}, trained on {say.joined(cohorts, 'or')}"
