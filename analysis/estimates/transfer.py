"""A model trained on one cohort and applied to another, whose columns are the same markers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from panelhouse.analysis.cohort import Bools, Cohort, Columns, Floats, Ints, Texts, require_matched
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.alignment import estimate_case_share, level_offsets, reference_offsets
from panelhouse.analysis.estimates.intervals import proportion_interval
from panelhouse.analysis.estimates.metrics import gather, summarise
from panelhouse.analysis.estimates.nested import Procedure
from panelhouse.analysis.estimates.results import Estimate
from panelhouse.analysis.pipeline.fitted import FittedPipeline, fit_pipeline, panel_columns
from panelhouse.analysis.pipeline.models import (
    Classifier,
    Scores,
    as_searched,
    load_classifier,
    score_with,
    seeds_by_repeat,
)
from panelhouse.analysis.pipeline.preprocessing import (
    CORRECTED,
    Adjustment,
    learn_preprocessing,
    set_aside_reasons,
)
from panelhouse.analysis.pipeline.selection import Method, select
from panelhouse.analysis.pipeline.shift import Shift, learn_distribution, panel_shift
from panelhouse.analysis.tasks import run_tasks

ALIGNMENTS = ("auto", "levels", "paper", "none")


@dataclass(frozen=True)
class Transfer:
    """`frozen` is what an exported model would do. `shift` has one row per marker of the panel.

    `aligned` is present where the markers have shifted or an alignment was asked for; `alignment` then
    says which: `levels`, `reference` or `paper`.
    """

    feature_ids: Texts
    frozen: Estimate
    shift: Shift
    aligned: Estimate | None
    alignment: str | None
    headline: str


@dataclass(frozen=True)
class OtherDiagnoses:
    """Per diagnosis, the share of samples that the panel calls positive, as a mean over seeds."""

    diagnosis: Texts
    n_samples: Ints
    share_positive: Floats
    ci_low: Floats
    ci_high: Floats


def transfer(
    train: Cohort,
    test: Cohort,
    panel: Columns,
    *,
    classifier: Classifier = "SVM",
    adjustment: Adjustment = CORRECTED,
    align: str = "auto",
    reference_samples: Sequence[str] = (),
    seed: int = 0,
) -> Transfer:
    """Train on all of `train` and predict `test`. Columns beyond the panel make the alignment better.

    `align` is `auto` (`levels` if a shift is found), `levels` (without the test labels), `paper` (each cohort
    corrected by itself) or `none`. `reference_samples` set the levels instead, and are not scored.
    """
    require_matched(train, test)
    if align not in ALIGNMENTS:
        raise AnalysisError(f"Unknown alignment {align!r}. Choose from {', '.join(ALIGNMENTS)}.")
    if len(reference_samples) and align != "auto":
        raise AnalysisError(f"Give reference samples or the alignment {align}, not both.")
    is_reference = _find_references(test, reference_samples)
    markers = panel_columns(test, panel)
    scored = markers.rows(~is_reference)
    pipelines = _fit_seeds(train, panel, classifier, adjustment, seed)
    preprocessing, training = pipelines[0].preprocessing, pipelines[0].distribution
    corrected = preprocessing.corrected(markers)
    trained_on = preprocessing.corrected(train.columns(panel))
    shift = panel_shift(trained_on, train.is_case, corrected, case_share=float(test.is_case.mean()))

    def estimate(protocol: str, scores: Sequence[Scores], notes: tuple[str, ...]) -> Estimate:
        rows = np.flatnonzero(~is_reference)
        found = summarise(
            gather(markers, [(repeat, 0, rows, each) for repeat, each in enumerate(scores)]),
            protocol=protocol,
            classifier=pipelines[0].classifier,
            cohort=test.name,
            train_cohort=train.name,
            is_corrected=bool(adjustment.covariates_of(train)),
        )
        return replace(found, notes=notes)

    notes = preprocessing.substitutions(scored)
    frozen = estimate("transfer", [pipeline.predict(scored) for pipeline in pipelines], notes)
    frozen = replace(frozen, is_uncalibrated=shift.is_detected)
    aligned, alignment = None, None
    if align == "paper":
        own, values = learn_preprocessing(scored, adjustment)
        scores = [score_with(pipeline.model, values) for pipeline in pipelines]
        aligned = estimate("transfer_aligned", scores, ("each cohort was corrected by itself",))
        still = panel_shift(trained_on, train.is_case, own.corrected(scored), case_share=float(scored.is_case.mean()))
        aligned, alignment = replace(aligned, is_uncalibrated=still.is_detected), "paper"
    elif is_reference.any() or align == "levels" or (align == "auto" and shift.is_detected):
        if is_reference.any():
            panel_columns(replace(test.rows(is_reference), name=f"The reference set of {test.name}"), panel)
            offsets = reference_offsets(training, corrected[is_reference], test.is_case[is_reference])
            alignment, note = "reference", f"levels were set on {is_reference.sum()} reference samples"
        else:
            share = _unlabelled_case_share(train, test, panel, adjustment)
            offsets = level_offsets(pipelines[0], corrected, share)
            alignment, note = (
                "levels",
                f"levels were aligned without labels, at an estimated {share:.0%} cases",
            )
        scores = [pipeline.predict(scored, offsets=offsets) for pipeline in pipelines]
        aligned = estimate("transfer_aligned", scores, (*notes, note))
    feature_ids = pipelines[0].feature_ids
    return Transfer(feature_ids, frozen, shift, aligned, alignment, _headline(frozen, aligned, shift, feature_ids))


def _unlabelled_case_share(train: Cohort, test: Cohort, panel: Columns, adjustment: Adjustment) -> float:
    """The share of cases that the values of `test` suggest, from all usable matched columns."""
    is_usable = (set_aside_reasons(train.values) == "") & (set_aside_reasons(test.values) == "")
    is_usable[np.asarray(panel)] = True
    train, test = train.columns(is_usable), test.columns(is_usable)
    preprocessing, _ = learn_preprocessing(train, adjustment)
    training = learn_distribution(preprocessing.corrected(train), train.is_case)
    return estimate_case_share(training, preprocessing.corrected(test))


def leave_one_cohort_out(
    pooled: Cohort,
    method: Method,
    *,
    classifier: Classifier = None,
    adjustment: Adjustment = CORRECTED,
    seed: int = 0,
) -> list[Transfer]:
    """For each stratum (each cohort of `pool_cohorts`): select and train on the others, and transfer to it.

    Each estimate's `stratum` names the part that was left out. Its subjects are left out of training too.
    """
    work = (pooled, Procedure(method, classifier, adjustment, seed))
    return run_tasks(_leave_out, work, strata_to_leave_out(pooled), stage="Leaving each cohort out")


def strata_to_leave_out(pooled: Cohort) -> list[str]:
    """The strata, each of which must leave enough samples to select on."""
    strata = pooled.stratum_names()
    if len(strata) < 2:
        raise AnalysisError(
            f"Leaving one cohort out needs two or more cohorts or strata in {pooled.name}. Define it with "
            "--stratum KEY, or give --with COHORT."
        )
    for stratum in strata:
        _without(pooled.columns([]), stratum).require(3, "Selection")
    return strata


def other_diagnoses(
    train: Cohort,
    others: Cohort,
    diagnoses: Texts,
    panel: Columns,
    *,
    classifier: Classifier = "SVM",
    adjustment: Adjustment = CORRECTED,
    seed: int = 0,
) -> OtherDiagnoses:
    """Score samples that are neither case nor control, one diagnosis each. `others.is_case` is not read."""
    require_matched(train, others)
    markers = panel_columns(others, panel)
    scores = [pipeline.predict(markers) for pipeline in _fit_seeds(train, panel, classifier, adjustment, seed)]
    called = np.mean([each.predicted_case for each in scores], axis=0)
    names, group, counts = np.unique(diagnoses, return_inverse=True, return_counts=True)
    shares = np.bincount(group, called) / counts
    subjects = [len(np.unique(others.subject_codes()[group == index])) for index in range(len(names))]
    low, high = np.transpose(
        [proportion_interval(share, count, "transfer")[:2] for share, count in zip(shares, subjects, strict=True)]
    )
    return OtherDiagnoses(names, counts, shares, low, high)


def _fit_seeds(
    train: Cohort, panel: Columns, classifier: Classifier, adjustment: Adjustment, seed: int
) -> list[FittedPipeline]:
    load_classifier(classifier)
    work = (panel_columns(train, panel), classifier, adjustment)
    return run_tasks(_fit_seed, work, seeds_by_repeat(classifier, 1, seed)[0], stage="Training", local=True)


def _fit_seed(work: tuple[Cohort, Classifier, Adjustment], seed: int) -> FittedPipeline:
    train, classifier, adjustment = work
    panel = range(len(train.feature_ids))
    return fit_pipeline(train, panel, classifier=classifier, adjustment=adjustment, seed=seed)


def _leave_out(work: tuple[Cohort, Procedure], stratum: str) -> Transfer:
    pooled, procedure = work
    method, adjustment, seed = procedure.method, procedure.adjustment, procedure.seed
    train, test = _without(pooled, stratum), pooled.stratum(stratum)
    # Which markers an assay reports is known before any of its samples are.
    is_reported = np.isnan(test.values).sum(axis=0) < len(test.values)
    is_reported[list(method.forced)] = True
    train, test = train.columns(is_reported), test.columns(is_reported)
    method = replace(method, forced=(np.cumsum(is_reported) - 1)[list(method.forced)].tolist())
    selection = select(train, method, adjustment=adjustment, seed=seed)
    classifier = as_searched(procedure.classifier, selection.selector)
    result = transfer(train, test, selection.panel, classifier=classifier, adjustment=adjustment, seed=seed)

    def named(estimate: Estimate) -> Estimate:
        return replace(estimate, cohort=pooled.name, train_cohort=pooled.name, stratum=stratum)

    return replace(result, frozen=named(result.frozen), aligned=result.aligned and named(result.aligned))


def _without(pooled: Cohort, stratum: str) -> Cohort:
    subjects = pooled.subject_codes()
    is_left_out = np.isin(subjects, subjects[pooled.strata == stratum])
    return replace(pooled.rows(~is_left_out), name=f"{pooled.name} without {stratum}")


def _find_references(test: Cohort, sample_ids: Sequence[str]) -> Bools:
    """The named samples, with all other samples of their subjects."""
    if unknown := sorted(set(sample_ids) - set(test.sample_ids.tolist())):
        raise AnalysisError(f"{test.name} has no included sample {', '.join(unknown)}. Give references by sample_id.")
    subjects = test.subject_codes()
    is_reference = np.isin(subjects, subjects[np.isin(test.sample_ids, list(sample_ids))])
    if is_reference.all():
        raise AnalysisError(f"No sample of {test.name} is left to score once references and repeats are out.")
    return is_reference


def _headline(frozen: Estimate, aligned: Estimate | None, shift: Shift, feature_ids: Texts) -> str:
    auc, low, high = frozen.metrics.with_interval("auc")
    lead = "No AUC, with one class only" if np.isnan(auc) else f"AUC {auc:.2f} (95% interval {low:.2f} to {high:.2f})"
    if not shift.is_detected:
        return f"{lead}; accuracy {frozen.metrics['accuracy']:.0%}."
    after = ""
    if aligned and not aligned.is_uncalibrated:
        accuracy, low, high = aligned.metrics.with_interval("accuracy")
        after = (
            f" After an alignment learned from this cohort, which an exported model does not make, accuracy is "
            f"{accuracy:.0%} ({low:.0%} to {high:.0%})."
        )
    moved = ", ".join(feature_ids[shift.is_shifted]) or "the panel as a whole"
    return f"{lead}. Levels have shifted since training ({moved}), so the frozen threshold is uncalibrated.{after}"
