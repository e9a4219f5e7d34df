"""How each panel was chosen, and what its model is."""

import json
from collections.abc import Iterator
from functools import partial

from panelhouse.analysis.methods.auto import Auto
from panelhouse.analysis.vocabulary import OutcomeKind, OwnClassifier, Provenance
from panelhouse.report import origins
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Exhibit, Passage, Row, Rows, grouped
from panelhouse.report.methods.steps import OF_A_PANEL
from panelhouse.report.scope import Scope
from panelhouse.telling.phrases import counted

_MOST_CLASSIFIERS = 5
_DERIVED = {
    Provenance.GIVEN: "entered by name",
    Provenance.CORE: "cut from a larger one as its maximum clique in a gene network",
    Provenance.DROP: "made by dropping markers from a larger one",
}
_AUTO_SEARCH = (
    "In the forward search, each feature was regressed on the outcome and on any covariates and sites, and its effect "
    "was shrunk by adaptive shrinkage (Stephens 2017). In a whole assay its variance was enlarged for the drift that "
    "is expected in a new cohort. Of the 200 strongest features, the one that most raised the expected separation was "
    "added at each step. The panel was the shortest start of this path with 95% of its final separation. The search "
    "was repeated in five inner folds, and the scores were shrunk by what it lost on the held-out samples."
)
_AUTO_MODEL = (
    "The model auto was a weighted sum of the markers, each damped by an inverse hyperbolic sine about its training "
    "median, with the weights of a shrunken linear discriminant."
)
_AUTO_OF_TWO_CLASSES = (
    "Its probabilities came from a logistic curve (Platt 1999). Where no other rule is stated, its cut lay midway "
    "between the mean scores of cases and controls."
)
_PENALISED = (
    "The penalised likelihood was that of Friedman et al. (2010) on standardised markers, with no penalty on "
    "covariates or sites. A search took the penalty with the least deviance in five inner folds or, under a limit on "
    "the size, the last that kept to it; a refit of a fixed panel took 1 / n."
)
_SVM = (
    "The SVM (Cortes and Vapnik 1995) had a radial kernel, cost 1 and gamma 1 / panel size, on standardised features."
)
_OUTCOMES: dict[str, str] = {
    OutcomeKind.TIME_TO_EVENT: "Times to an event were predicted from the score by a Cox model (Cox 1972). Risk groups "
    "were cut at the thirds of each model's training scores.",
    OutcomeKind.NUMBER: "Numbers were predicted from the score by a linear model.",
    OutcomeKind.SEVERAL_CLASSES: "Several classes were predicted by a multinomial model, whose calls weighed them "
    "equally.",
}


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    yield Passage(
        "Panels and models",
        "",
        f"""select panel, cohort, pooled_with, pool, method, method_description, classifier, outcome, parameters,
  (select count(*) from panel_members where panel_members.panel = panels.panel) as n_markers,
  array(select sentence from run_steps where run_steps.run_id = panels.run_id and {OF_A_PANEL} order by position)
    as sentences
from panels join (select run_id, parameters from runs) using (run_id)
left join (select cohort, outcome from cohort_summaries) using (cohort)
where {scope.of_panels}
order by run_id""",
        template="paragraphs",
        arrange=partial(paragraphs, scope.every_estimate),
    )


def paragraphs(estimates: Rows, panels: Rows) -> list[str]:
    """One for each panel, and one for their models."""
    return list(filter(None, [*map(_panel, panels), " ".join(_models(panels, estimates))]))


def _panel(panel: Row) -> str:
    method, cohorts = panel["method"], origins.cohorts(panel)
    subject = f"The panel {panel['panel']} ({counted(panel['n_markers'], 'marker')}) was"
    if method in _DERIVED:
        return " ".join([f"{subject} {_DERIVED[method]}, and trained on {cohorts}.", *panel["sentences"]])
    given = json.loads(panel["parameters"])
    most = given.get("max_size") or (Auto.max_size if method == Auto.name else None)
    limits = {
        f"from the pool {panel['pool']}": panel["pool"],
        f"with at most {counted(most or 0, 'marker')}": most,
        f"with {say.joined(given.get('force') or ())} forced in": given.get("force"),
    }
    how = ", ".join([origins.description(panel), *(words for words, applies in limits.items() if applies)])
    return " ".join([f"{subject} selected in {cohorts} {how}.", *panel["sentences"]])


def _models(panels: Rows, estimates: Rows) -> Iterator[str]:
    """The default method of release 0.1.0, which stored no description, was another."""
    older = {panel["panel"] for panel in panels if panel["method"] == Auto.name and not panel["method_description"]}
    used = grouped([row for row in [*panels, *estimates] if row["panel"] not in older], "classifier")
    if any(panel["method"] == Auto.name and panel["panel"] not in older for panel in panels):
        yield _AUTO_SEARCH
    if OwnClassifier.AUTO in used:
        yield _AUTO_MODEL
        if OutcomeKind.TWO_CLASSES in grouped(used[OwnClassifier.AUTO], "outcome"):
            yield _AUTO_OF_TWO_CLASSES
    if OwnClassifier.LASSO in used or OwnClassifier.ELASTIC_NET in used:
        yield _PENALISED
    classifiers = grouped([*panels, *estimates], "classifier")
    if OwnClassifier.SVM in classifiers:
        yield _SVM
    others = [name for name in classifiers if name not in tuple(OwnClassifier)]
    if len(others) > _MOST_CLASSIFIERS:
        yield f"Another {len(others)} classifiers were used, which the results name."
    elif others:
        yield f"{say.were('classifier', others)} also used."
    yield from (_OUTCOMES[outcome] for outcome in grouped(panels, "outcome") if outcome in _OUTCOMES)
