"""How the samples were divided for each estimate, and what the panels were tested against."""

import json
from collections.abc import Iterator
from functools import partial

from panelhouse.analysis.vocabulary import Alignment, Protocol, Test
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Exhibit, Passage, Rows, grouped
from panelhouse.report.scope import Scope

_PROTOCOLS = {
    Protocol.NESTED: "Nested estimates repeated the preprocessing, the selection and the fitting inside each fold of "
    "stratified {folds}-fold cross-validation (repeats: {repeats}; Varma and Simon 2006). The stability of the folds' "
    "choices was measured as by Nogueira et al. (2018).",
    Protocol.LOOCV: "Leave-one-out estimates refitted the fixed panel without each subject in turn.",
    Protocol.HOLDOUT: "Random-split estimates refitted the fixed panel in {splits} splits.",
    Protocol.KFOLD: "K-fold estimates refitted the fixed panel in {folds} folds (repeats: {repeats}).",
    Protocol.TRANSFER: "For a frozen transfer, the whole pipeline was fitted to the training samples and applied "
    "unchanged.",
    Protocol.NEXT_COHORT: "Frozen transfers to several cohorts were summarised by a normal random-effects model on "
    "the arcsine scale, with a half-Cauchy prior of scale 0.1 on the standard deviation between cohorts. The range "
    "for a new cohort is the 95% posterior predictive interval.",
}
_LEFT_OUT = "Each pooled cohort or stratum was also predicted, frozen, by a panel that was selected without it."
_BY_SUBJECT = "Within a cohort, a subject's samples stayed on one side of every split."
_ALIGNMENTS = {
    Alignment.LEVELS: "For an aligned transfer (levels), the test cohort's levels were first aligned without its "
    "labels.",
    Alignment.REFERENCE: "For an aligned transfer (reference), the markers' levels were set on reference samples of "
    "the test cohort, whose labels were used and which were not scored.",
    Alignment.PAPER: "For an aligned transfer (paper), the test cohort was corrected by itself.",
}
_COMPARISONS = {
    "added value": "For its added value, a model of the covariates was fitted to the training samples without and with "
    "the panel's held-out score. The two were compared on the same unseen samples by a paired test on each subject's "
    "influence (DeLong et al. 1988), whose variance was multiplied by 1.5 in a nested estimate.",
    "choice": "Where several panels were tried on one cohort, the best AUC was corrected for that choice by the "
    "bootstrap of Tsamardinos et al. (2018).",
    Test.DELONG: "Two panels' AUCs on the same samples were compared by the test of DeLong et al. (1988).",
    Test.PERMUTATION: "The permutation test repeated the nested estimate with the outcome shuffled among subjects of "
    "like covariates, batch and stratum, with the sequential p value of Besag and Clifford (1991).",
    Test.RANDOM_SIGNATURES: "A panel was ranked among random signatures of its size.",
    Test.RANDOM_POOLS: "A pool's nested estimate was ranked among those of random pools of its size.",
}


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    compared = scope.rows(
        f"""select 'added value' as kind from added_value where {scope.of_results}
        union select 'choice' from panel_choices where {scope.of_cohorts}
        union select test from significance_tests where {scope.of_results}"""
    )
    yield Passage(
        "Validation",
        "",
        f"""select distinct protocol, alignment, protocol = 'transfer' and stratum is not null as is_left_out,
  parameters, n_repeats
from (from estimates where {scope.of_results}) join (select run_id, parameters from runs) using (run_id)
left join (
  select run_id, estimate_id, max(repeat) + 1 as n_repeats from predictions where protocol = 'holdout' group by all
) using (run_id, estimate_id)
where protocol != 'search'
order by all""",
        template="paragraphs",
        arrange=partial(_paragraphs, {row["kind"] for row in compared}),
    )


def _paragraphs(compared: set[str], estimates: Rows) -> list[str]:
    used = grouped(estimates, "protocol")
    said = [sentence.format(**_settings(used[name])) for name, sentence in _PROTOCOLS.items() if name in used]
    said += [_ALIGNMENTS[alignment] for alignment in grouped(estimates, "alignment") if alignment]
    if any(row["is_left_out"] for row in estimates):
        said.append(_LEFT_OUT)
    if used.keys() & {Protocol.NESTED, Protocol.HOLDOUT, Protocol.KFOLD}:
        said.append(_BY_SUBJECT)
    tests = " ".join(sentence for kind, sentence in _COMPARISONS.items() if kind in compared)
    return list(filter(None, [" ".join(said), tests]))


def _settings(estimates: Rows) -> dict[str, str]:
    """A run records the number of random splits only if it was given. Otherwise each is a repeat of its predictions."""
    given = [{"splits": row["n_repeats"]} | json.loads(row["parameters"]) for row in estimates]
    return {
        name: say.joined((f"{value:,}" for value in sorted(filter(None, (each.get(name) for each in given)))), "or")
        for name in ("folds", "repeats", "splits")
    }
