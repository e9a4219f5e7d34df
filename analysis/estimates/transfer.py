"""A model trained on one cohort and applied to another, whose columns are the same features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from panelhouse.analysis.arrays import Bools, Columns, Floats, Ints, Texts
from panelhouse.analysis.cohort import Cohort, Samples, require_matched
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.alignment import estimate_case_share, level_offsets
from panelhouse.analysis.estimates.notes import (
    CorrectedApart,
    Gain,
    LevelsFromReferences,
    LevelsWithoutLabels,
    TransferResult,
)
from panelhouse.analysis.estimates.one_class import OneClassResult, one_class_result
from panelhouse.analysis.estimates.other_outcomes import OutcomeTransferResult, outcome_notes, outcome_transfer_result
from panelhouse.analysis.estimates.summary import Answer, summarise
from panelhouse.analysis.metrics.intervals import proportion_interval
from panelhouse.analysis.metrics.results import Estimate
from panelhouse.analysis.models.classifiers import Classifier, classifier_name, load_classifier, seeds_by_repeat
from panelhouse.analysis.models.model import (
    Model,
    finish_model,
    for_classifier,
    may_be_blank,
    prepare_panel,
    require_measured,
)
from panelhouse.analysis.models.references import for_lab
from panelhouse.analysis.models.shift import (
    Shift,
    detect_shift,
    distribution_by_outcome,
    learn_distribution,
    panel_shift,
)
from panelhouse.analysis.notes import Note
from panelhouse.analysis.overlap import of_same_subjects
from panelhouse.analysis.steps.base import CORRECTED, Recipe
from panelhouse.analysis.steps.pipeline import Pipeline, fit_pipeline
from panelhouse.analysis.steps.set_aside import is_usable
from panelhouse.analysis.tasks import run_tasks
from panelhouse.analysis.vocabulary import Align, Alignment, Metric, OutcomeKind, OwnClassifier, Protocol


@dataclass(frozen=True)
class Trained:
    """A panel's model on all of `train`, once for each seed of a classifier with a random part.

    The models share their pipeline, and `prepared` is `train` after it.
    """

    train: Cohort
    prepared: Cohort
    panel: Columns
    recipe: Recipe
    classifier: str
    models: Sequence[Model]


@dataclass(frozen=True)
class Transfer:
    """`frozen` is what an exported model would do. `shift` has one row per marker of the panel.

    `aligned` is present where an alignment was asked for. `with_gaps` are the markers that some samples lack.
    """

    feature_ids: Texts
    frozen: Estimate
    shift: Shift
    aligned: Estimate | None
    with_gaps: tuple[str, ...] = ()

    @property
    def estimates(self) -> list[Estimate]:
        return [self.frozen] if self.aligned is None else [self.frozen, self.aligned]

    @property
    def result(self) -> TransferResult | OneClassResult | OutcomeTransferResult:
        if self.frozen.outcome != OutcomeKind.TWO_CLASSES:
            return outcome_transfer_result(self.frozen)
        if np.isnan(self.frozen.metrics[Metric.AUC]):
            return one_class_result(self.frozen)
        frozen, aligned = self.frozen, self.aligned
        holds = aligned is not None and aligned.alignment == Alignment.REFERENCE
        return TransferResult(
            frozen.train_cohort,
            frozen.stratum,
            frozen.metrics.with_interval(Metric.AUC),
            frozen.metrics[Metric.ACCURACY],
            frozen.metrics[Metric.BALANCED_ACCURACY],
            Gain.of(frozen.added_value),
            shifted=tuple(self.feature_ids[self.shift.is_shifted].tolist()) if self.shift.is_detected else None,
            aligned_accuracy=aligned.metrics.with_interval(Metric.ACCURACY) if aligned and holds else None,
            is_optimistic=frozen.is_optimistic,
            with_gaps=self.with_gaps,
        )


@dataclass(frozen=True)
class OtherDiagnoses:
    """Per diagnosis, the share of samples that the panel calls positive, as a mean over seeds."""

    diagnosis: Texts
    n_samples: Ints
    share_positive: Floats
    ci_low: Floats
    ci_high: Floats


def train_on(
    train: Cohort,
    panel: Columns,
    *,
    classifier: Classifier = OwnClassifier.SVM,
    recipe: Recipe = CORRECTED,
    seed: int = 0,
) -> Trained:
    """Fit the models that `transfer` and `other_diagnoses` apply."""
    load_classifier(classifier)
    [seeds] = seeds_by_repeat(classifier, 1, seed)
    pipeline, prepared = prepare_panel(train, panel, classifier, recipe)
    models = run_tasks(_fit_seed, (pipeline, prepared, classifier, recipe), seeds, stage="Training", local=True)
    return Trained(train, prepared, panel, recipe, classifier_name(classifier), models)


def transfer(
    trained: Trained,
    test: Cohort,
    *,
    align: Align = Align.NONE,
    case_share: float | None = None,
    reference_samples: Sequence[str] = (),
) -> Transfer:
    """Predict `test`. Columns beyond the panel make the alignment better.

    `align` is `none`, `levels` (without the test labels), `auto` (`levels` if a shift is found) or `paper` (each
    cohort corrected by itself). `levels` is at the `case_share` that is expected in `test`, or else at an estimated
    one. `reference_samples` set the levels instead, and are not scored after that.
    """
    train, panel, first = trained.train, trained.panel, trained.models[0]
    require_matched(train, test)
    if len(reference_samples) and align not in (Align.NONE, Align.AUTO):
        raise AnalysisError(f"Give reference samples or the alignment {align}, not both.")
    test = replace(test, outcome=test.outcome.like(train.outcome, (test.name, train.name)))
    if not train.has_two_classes and (len(reference_samples) or align != Align.NONE):
        raise AnalysisError(
            f"Levels are aligned between cases and controls, and the outcome of {train.name} is "
            f"{train.outcome.name}. Leave out the alignment and the reference samples."
        )
    is_exempt = may_be_blank(train.columns(panel))
    require_measured(test, panel, is_exempt)
    is_reference = _find_references(test, reference_samples)
    scored = test.rows(~is_reference) if is_reference.any() else test
    test_markers = first.pipeline.markers(test)
    trained_on = first.pipeline.with_gaps(train)
    corrected = first.on_markers().pipeline.with_gaps(test_markers)
    training = distribution_by_outcome(trained_on, train)
    if train.has_two_classes:
        shift = _shift_of_classes(trained, trained_on, test_markers, corrected)
    else:
        shift = detect_shift(training, corrected)

    def estimate(models: Sequence[Model], notes: tuple[Note, ...], alignment: Alignment | None = None) -> Estimate:
        rows = np.flatnonzero(~is_reference) if alignment else np.arange(len(test))
        markers = models[0].pipeline.markers(scored) if alignment == Alignment.PAPER else test_markers.rows(rows)
        found = summarise(
            test,
            [Answer(repeat, 0, rows, model.on_markers().predict(markers)) for repeat, model in enumerate(models)],
            Protocol.TRANSFER if alignment is None else Protocol.TRANSFER_ALIGNED,
            classifier=trained.classifier,
            is_corrected=trained.recipe.corrects(train),
            train_cohort=train.name,
        )
        return replace(found, notes=notes, alignment=alignment)

    notes = first.pipeline.notes(test)
    frozen = estimate(trained.models, notes)
    frozen = replace(frozen, notes=(*notes, *outcome_notes(train, test, frozen)), is_uncalibrated=shift.is_detected)
    aligned = None
    if align == Align.PAPER:
        own, _ = fit_pipeline(scored, panel, for_classifier(trained.recipe, first.classifier))
        models = [replace(model, pipeline=own) for model in trained.models]
        still = panel_shift(trained_on, train.is_case, own.with_gaps(scored), case_share=float(scored.is_case.mean()))
        aligned = replace(estimate(models, (CorrectedApart(),), Alignment.PAPER), is_uncalibrated=still.is_detected)
    elif is_reference.any():
        require_measured(replace(test.rows(is_reference), name=f"The reference set of {test.name}"), panel, is_exempt)
        class_sizes = int(train.is_case.sum()), int((~train.is_case).sum())
        references = corrected[is_reference], test.is_case[is_reference]
        models = [for_lab(model, training, class_sizes, *references, trained.recipe.cut) for model in trained.models]
        aligned = estimate(models, (*notes, LevelsFromReferences(int(is_reference.sum()))), Alignment.REFERENCE)
    elif align == Align.LEVELS or (align == Align.AUTO and shift.is_detected):
        share = _unlabelled_case_share(trained, test) if case_share is None else case_share
        offsets = level_offsets(first, training, test, share)
        models = [model.shifted(offsets) for model in trained.models]
        aligned = estimate(models, (*notes, LevelsWithoutLabels(share, case_share is None)), Alignment.LEVELS)
    markers = train.feature_ids[np.asarray(panel)]
    with_gaps = tuple(markers[np.isnan(corrected).any(axis=0)].tolist())
    return Transfer(markers, frozen, shift, aligned, with_gaps)


def other_diagnoses(trained: Trained, others: Cohort, diagnoses: Texts) -> OtherDiagnoses:
    """Score samples that are neither case nor control, one diagnosis each. Their outcome is not read."""
    require_matched(trained.train, others)
    require_measured(others, trained.panel, may_be_blank(trained.train.columns(trained.panel)))
    markers = trained.models[0].pipeline.markers(others)
    called = np.mean([model.on_markers().predict(markers).predicted_case for model in trained.models], axis=0)
    names, group, counts = np.unique(diagnoses, return_inverse=True, return_counts=True)
    shares = np.bincount(group, called) / counts
    subjects = [len(np.unique(others.subject_codes()[group == index])) for index in range(len(names))]
    intervals = [proportion_interval(*each, Protocol.TRANSFER)[:2] for each in zip(shares, subjects, strict=True)]
    return OtherDiagnoses(names, counts, shares, *np.transpose(intervals))


def _shift_of_classes(trained: Trained, trained_on: Floats, test_markers: Cohort, corrected: Floats) -> Shift:
    """`trained_on` and `corrected` are the two cohorts' markers before their gaps are filled."""
    is_case = trained.train.is_case
    share = float(test_markers.is_case.mean())
    shift = panel_shift(trained_on, is_case, corrected, case_share=share)
    if shift.is_detected or not np.isnan(corrected).any():
        return shift
    # A lab that loses its low values keeps the mean of the rest, but the model scores the filled ones.
    filled = trained.models[0].on_markers().pipeline.apply(test_markers)
    of_filled = panel_shift(trained.prepared.values, is_case, filled, case_share=share)
    return replace(shift, is_joint=of_filled.is_joint)


def _fit_seed(work: tuple[Pipeline, Cohort, Classifier, Recipe], seed: int) -> Model:
    return finish_model(*work, seed)


def _unlabelled_case_share(trained: Trained, test: Samples) -> float:
    """The share of cases that the values of `test` suggest, from all usable matched columns."""
    train = trained.train
    columns = np.union1d(np.flatnonzero(is_usable(train) & is_usable(test)), trained.panel)
    pipeline, _ = fit_pipeline(train, columns, trained.recipe)
    return estimate_case_share(learn_distribution(pipeline.with_gaps(train), train.is_case), pipeline.with_gaps(test))


def _find_references(test: Cohort, sample_ids: Sequence[str]) -> Bools:
    """The named samples, with all other samples of their subjects."""
    unknown = sorted(set(sample_ids) - set(test.sample_ids.tolist()))
    if unknown:
        raise AnalysisError(f"{test.name} has no included sample {', '.join(unknown)}. Give references by sample_id.")
    is_reference = of_same_subjects(test, np.isin(test.sample_ids, list(sample_ids)))
    if is_reference.all():
        raise AnalysisError(f"No sample of {test.name} is left to score once references and repeats are out.")
    return is_reference
