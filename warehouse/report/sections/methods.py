"""A methods paragraph, written from the record of the runs behind the report."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from panelhouse.report import wording as say
from panelhouse.report.exhibits import Column, Exhibit, Listing, Passage, Rows, grouped
from panelhouse.report.scope import Scope, among, these

_SCALES = {
    "log2": "Values were taken to log2, with zeros and negatives raised to a floor,",
    "floor-log2": "Values below 1 were set to 1 and all were taken to log2",
    "counts": "Read counts were taken to log2 counts per million",
    "none": "Values were used as loaded",
}
_METHODS = {
    "auto": "selected by panelhouse's default method, whose model is a shrunken linear discriminant",
    "svmfs": "selected by forward selection on the leave-one-out accuracy of an SVM (Long et al. 2016)",
    "svmtfs": "selected by adding top-ranked features while an SVM's leave-one-out accuracy rose (Long et al. 2016)",
    "abk": "selected as an (\N{GREEK SMALL LETTER ALPHA}, β)-k feature set of the entropy-discretised values "
    "(Gomez Ravetti and Moscato 2008)",
    "given": "entered by name",
    "core": "cut from a larger one as its maximum clique in a gene network",
    "drop": "made by dropping markers from a larger one",
}
_PROTOCOLS = {
    "nested": "Nested estimates repeated correction, selection and fitting inside each fold of {folds}-fold "
    "cross-validation (repeats: {repeats}).",
    "loocv": "Leave-one-out estimates refitted the fixed panel without each subject in turn.",
    "holdout": "Random-split estimates refitted the fixed panel in {splits} splits.",
    "kfold": "K-fold estimates refitted the fixed panel in {folds} folds (repeats: {repeats}).",
    "transfer": "For a frozen transfer, the whole pipeline was fitted to the training samples and applied unchanged.",
    "transfer_aligned": "For an aligned transfer, the test cohort's levels were first aligned without its labels.",
}


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    yield Passage(
        "",
        "",
        f"""select cohort, dataset, accession, title, scale, reference,
  array(select distinct covariate from sample_covariates as used where used.cohort = summaries.cohort order by 1)
    as covariates
from cohort_summaries as summaries
join (select dataset, accession, title from ph_raw.datasets) using (dataset)
join (select cohort, reference from ph_raw.cohort_definitions) using (cohort)
where {among("cohort", scope.cohorts)}
order by cohort""",
        template="paragraphs",
        arrange=_data,
    )
    runs = f"""select run_id, kind, parameters, seed, started_at, versions, is_stale
from runs
where run_id in (
  select run_id from panels where {scope.of_panels}
  union select run_id from estimates where {scope.of_results}
  union select run_id from significance_tests where {scope.of_results}
  union select run_id from audits where {scope.of_cohorts}
)
order by run_id"""
    yield Passage("", "", runs, template="paragraphs", arrange=partial(_analysis, scope.panels, scope.estimates))
    main = scope.main(*say.PROTOCOLS)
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


def _data(cohorts: Rows) -> list[str]:
    said = [
        f"{_SCALES[scale]} in {say.joined(row['cohort'] for row in own)}."
        for scale, own in grouped(cohorts, "scale").items()
    ]
    corrected = (row | {"for": say.joined(row["covariates"])} for row in cohorts if row["covariates"])
    for (covariates, reference), own in grouped(corrected, "for", "reference").items():
        level = "the average sample" if reference == "mean" else "the intercept"
        said.append(
            f"In {say.joined(row['cohort'] for row in own)}, each feature was corrected for {covariates} by Huber's "
            f"robust regression, without the label, to {level}."
        )
    datasets = (
        (row["accession"] or row["dataset"]) + (f" (“{row['title']}”)" if row["title"] else "") for row in cohorts
    )
    said.insert(0, f"The data were {say.joined(datasets)}.")
    return [" ".join(said)]


def _analysis(panels: Rows, estimates: Rows, runs: Rows) -> list[str]:
    parameters = {run["run_id"]: json.loads(run["parameters"]) for run in runs}
    said = [_origin(method, own) for method, own in grouped(panels, "method").items()]
    classifiers = grouped(estimates, "classifier")
    if "SVM" in classifiers:
        said.append("The SVM had a radial kernel, cost 1 and gamma 1 / panel size, on standardised features.")
    if others := [name for name in classifiers if name not in ("SVM", "auto", "covariates")]:
        said.append(f"Also used: {say.joined(others) if len(others) < 6 else f'{len(others)} further classifiers'}.")
    used = grouped(estimates, "protocol")
    for protocol, sentence in _PROTOCOLS.items():
        if protocol in used:
            given = [parameters[row["run_id"]] for row in used[protocol]]
            settings = {
                name: " or ".join(f"{value:,}" for value in sorted({each[name] for each in given if name in each}))
                for name in ("folds", "repeats", "splits")
            }
            said.append(sentence.format(**settings))
    return [" ".join(said), " ".join(_software(runs))]


def _origin(method: str, panels: Rows) -> str:
    names = say.joined(panel["panel"] for panel in panels)
    subject = f"The panels {names} were" if len(panels) > 1 else f"The panel {names} was"
    return f"{subject} {_METHODS.get(method, f'selected by the method {method}')}."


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
