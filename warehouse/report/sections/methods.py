"""A methods paragraph, written from the record of the runs behind the report."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from panelhouse.analysis.splits import usual_splits
from panelhouse.analysis.vocabulary import Alignment, OwnClassifier, Protocol, Provenance
from panelhouse.report import origins
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Column, Exhibit, Listing, Passage, Row, Rows, grouped
from panelhouse.report.outcome_words import MODELS
from panelhouse.report.scope import Scope, among, these
from panelhouse.report.sections import appraisal, differential, meta
from panelhouse.report.unrecorded_steps import unrecorded_steps

_DERIVED = {
    Provenance.GIVEN: "entered by name",
    Provenance.CORE: "cut from a larger one as its maximum clique in a gene network",
    Provenance.DROP: "made by dropping markers from a larger one",
}
_PROTOCOLS = {
    Protocol.NESTED: "Nested estimates repeated these steps, the selection and the fitting inside each fold of "
    "{folds}-fold cross-validation (repeats: {repeats}; Varma and Simon 2006).",
    Protocol.LOOCV: "Leave-one-out estimates refitted the fixed panel without each subject in turn.",
    Protocol.HOLDOUT: "Random-split estimates refitted the fixed panel in {splits} splits.",
    Protocol.KFOLD: "K-fold estimates refitted the fixed panel in {folds} folds (repeats: {repeats}).",
    Protocol.TRANSFER: "For a frozen transfer, the whole pipeline was fitted to the training samples and applied "
    "unchanged.",
    Protocol.NEXT_COHORT: "Frozen transfers to several cohorts were summarised by a normal random-effects model on "
    "the arcsine scale, with a half-Cauchy prior of scale 0.1 on the standard deviation between cohorts. The range "
    "for a new cohort is the 95% posterior predictive interval.",
}
_SVM = (
    "The SVM (Cortes and Vapnik 1995) had a radial kernel, cost 1 and gamma 1 / panel size, on standardised features."
)
_INTERVALS = {
    "DeLong": "DeLong et al. (1988) for an AUC",
    "Newcombe": "the score method of Newcombe (2006) for an AUC",
    "Clopper": "Clopper and Pearson (1934) for a frozen model's proportions",
    "Wilson": "Wilson (1927) for resampled proportions",
    "MOVER": "Zou and Donner (2008) for balanced accuracy",
}
_ALIGNMENTS = {
    Alignment.LEVELS: "For an aligned transfer (levels), the test cohort's levels were first aligned without its "
    "labels.",
    Alignment.REFERENCE: "For an aligned transfer (reference), the markers' levels were set on reference samples of "
    "the test cohort, whose labels were used and which were not scored.",
    Alignment.PAPER: "For an aligned transfer (paper), the test cohort was corrected by itself.",
}


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    yield Passage(
        "",
        "",
        f"""select distinct dataset, accession, title
from cohort_summaries join (select dataset, accession, title from ph_raw.datasets) using (dataset)
where {among("cohort", scope.cohorts)}
order by dataset""",
        template="paragraphs",
        arrange=_data,
    )
    used = f"""select run_id from panels where {scope.of_panels}
  union select run_id from estimates where {scope.of_results}"""
    yield Passage(
        "",
        "",
        f"""select runs.run_id, cohort, list(sentence order by position) filter (where step is not null) as sentences
from runs left join run_steps using (run_id)
where run_id in (
  {used}
)
group by all
order by all""",
        template="paragraphs",
        arrange=partial(_steps, unrecorded_steps(scope)),
    )
    tested = differential.analyses_query(scope)
    yield Passage("", "", tested, template="paragraphs", arrange=lambda rows: map(differential.methods, rows))
    metas = ", ".join(str(row["run_id"]) for row in meta.analyses(scope)) or "null"
    query = f"from meta_analyses where run_id in ({metas})"
    yield Passage(
        "", "", query, template="paragraphs", arrange=lambda rows: map(meta.methods, grouped(rows, "outcome"))
    )
    one_by_one = f"select run_id from ({tested}) union select run_id from ({query})"
    yield Passage(
        "",
        "",
        f"""select cohort, list(sentence order by position) as sentences
from run_steps
where run_id in ({one_by_one})
group by run_id, cohort
order by cohort""",
        template="paragraphs",
        arrange=_steps_before_tests,
    )
    runs = f"""select run_id, kind, parameters, seed, started_at, versions, is_stale
from runs
where run_id in (
  {used}
  union select run_id from significance_tests where {scope.of_results}
  union {one_by_one}
  union select run_id from audits where {scope.of_cohorts}
)
order by run_id"""
    main = scope.main(*say.PROTOCOLS, of_any_outcome=True)
    yield Passage("", "", runs, template="paragraphs", arrange=partial(_analysis, scope.panels, scope.every_estimate))
    yield Passage(
        "",
        "",
        f"select distinct ci_method from metrics where ci_low is not null and {these(main)}",
        template="paragraphs",
        arrange=partial(_measures, any(row["brier_score"] is not None for row in appraisal.appraised(scope))),
    )
    yield Listing(
        "Intervals",
        "The method behind each 95% interval.",
        f"""select protocol, ci_method, string_agg(distinct metric, ', ' order by metric) as metrics
from metrics
where ci_low is not null and {these(main)}
group by all
order by all""",
        columns=[
            Column("Protocol", say.protocol, "key"),
            say.text_column("Method", "ci_method"),
            say.text_column("Metrics", "metrics"),
        ],
    )
    yield Listing(
        "Notes on the estimates",
        "What was substituted or left out.",
        f"""select cohort, note, string_agg(distinct panel, ', ' order by panel) as panels
from estimates, unnest(notes) as each (note)
where {these(main)}
group by all
order by all""",
        columns=[say.COHORT, say.text_column("Note", "note", "prose"), say.text_column("Panels", "panels")],
    )


def _data(datasets: Rows) -> list[str]:
    named = (
        (row["accession"] or row["dataset"]) + (f" (“{row['title']}”)" if row["title"] else "") for row in datasets
    )
    return [f"The data were {say.joined(named)}."]


def _steps(unrecorded: list[tuple[str, tuple[str, ...]]], runs: Rows) -> list[str]:
    """One paragraph for the cohorts that were treated alike. A run that only repeats part of another adds none."""
    done = [(run["cohort"], tuple(run["sentences"])) for run in runs if run["sentences"]] + unrecorded
    cohorts: dict[tuple[str, ...], list[str]] = {}
    for cohort, sentences in done:
        if not any(other == cohort and set(sentences) < set(more) for other, more in done):
            cohorts.setdefault(sentences, []).append(cohort)
    return [f"For models trained on {say.joined(own)}: {' '.join(sentences)}" for sentences, own in cohorts.items()]


def _steps_before_tests(runs: Rows) -> list[str]:
    alike = grouped([run | {"text": " ".join(run["sentences"])} for run in runs], "text")
    return [f"For these tests in {say.joined(run['cohort'] for run in own)}: {text}" for text, own in alike.items()]


def _analysis(panels: Rows, estimates: Rows, runs: Rows) -> list[str]:
    parameters = {run["run_id"]: json.loads(run["parameters"]) for run in runs}
    alike = grouped([panel | {"how": _how(panel)} for panel in panels], "how")
    said = [_origin(how, own) for how, own in alike.items()]
    classifiers = grouped(estimates, "classifier")
    if OwnClassifier.SVM in classifiers:
        said.append(_SVM)
    others = [name for name in classifiers if name not in tuple(OwnClassifier)]
    if others:
        said.append(f"Also used: {say.joined(others) if len(others) < 6 else f'{len(others)} further classifiers'}.")
    said += [MODELS[outcome] for outcome in grouped(estimates, "outcome") if outcome in MODELS]
    used = grouped(estimates, "protocol")
    for protocol, sentence in _PROTOCOLS.items():
        if protocol in used:
            given = [_settings(row, parameters[row["run_id"]]) for row in used[protocol]]
            settings = {
                name: " or ".join(f"{value:,}" for value in sorted({each[name] for each in given if name in each}))
                for name in ("folds", "repeats", "splits")
            }
            said.append(sentence.format(**settings))
    said += [_ALIGNMENTS[alignment] for alignment in grouped(estimates, "alignment") if alignment]
    return [" ".join(said), " ".join(_software(runs))]


def _settings(estimate: Row, parameters: dict[str, Any]) -> dict[str, Any]:
    """A run records the number of random splits only if it was given."""
    if estimate["protocol"] != Protocol.HOLDOUT or "splits" in parameters:
        return parameters
    is_svm = estimate["classifier"] == OwnClassifier.SVM and str(parameters.get("classifier")).lower() != "all"
    return parameters | {"splits": usual_splits(estimate["n_samples"], is_svm=is_svm)}


def _how(panel: Row) -> str:
    method = panel["method"]
    return _DERIVED[Provenance(method)] if method in _DERIVED else f"selected {origins.description(panel)}"


def _measures(has_probabilities: bool, intervals: Rows) -> list[str]:
    used = " ".join(row["ci_method"] for row in intervals)
    sources = [source for method, source in _INTERVALS.items() if method in used]
    said = [f"The 95% intervals followed {say.joined(sources)}."] if sources else []
    if "widened" in used:
        said.append("Under resampling they were widened to allow for the overlap of training sets.")
    if has_probabilities:
        said.append(appraisal.METHODS)
    return [" ".join(said)]


def _origin(how: str, panels: Rows) -> str:
    names = say.joined(panel["panel"] for panel in panels)
    subject = f"The panels {names} were" if len(panels) > 1 else f"The panel {names} was"
    return f"{subject} {how}."


def _software(runs: Rows) -> Iterator[str]:
    for versions, where in _by_value(runs, "versions"):
        packages = say.joined(f"{name} {number}" for name, number in json.loads(versions).items())
        yield f"The software was {packages}{where}."
    for seed, where in _by_value([run for run in runs if run["seed"] is not None], "seed"):
        yield f"The seed was {seed}{where}."


def _by_value(runs: Rows, name: str) -> Iterator[tuple[Any, str]]:
    """Each value of a column, with the runs that have it unless all do."""
    for value, own in grouped(runs, name).items():
        numbers = say.joined(run["run_id"] for run in own)
        yield value, f" in run{'s' * (len(own) > 1)} {numbers}" if len(own) < len(runs) else ""
