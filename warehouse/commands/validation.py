"""Validating a fixed panel: refitted within a cohort, or frozen and applied to another."""

from panelhouse.analysis.classifiers.catalogue import PAPER_CLASSIFIERS
from panelhouse.analysis.estimates.validation import Contender, Protocols
from panelhouse.analysis.estimates.validation import validate as run_protocols
from panelhouse.analysis.models.classifiers import classifier_name
from panelhouse.analysis.vocabulary import Align, Protocol
from panelhouse.commands.job import Job
from panelhouse.commands.trial import StoredTrial, read_conflicts, read_panels, set_up
from panelhouse.errors import WarehouseError
from panelhouse.notes import MatchedByGene, PanelOnCohort
from panelhouse.options.estimates import ValidateOptions
from panelhouse.results.estimate_rows import EstimateWriter
from panelhouse.results.objects import Result
from panelhouse.results.reading import read_result
from panelhouse.results.runs import Run
from panelhouse.results.step_rows import add_steps
from panelhouse.store import Store


def validate(store: Store, options: ValidateOptions) -> Result:
    """Estimate a fixed panel in its own cohort, or `on` another.

    By default that is transfer (with `on`), LOOCV, LOOCV in each stratum, and `splits` random splits.
    `classifier` is a name, a scikit-learn classifier, or "all" for the 24 of Gomez Ravetti and Moscato, which
    default to transfer with `on` and to 10 x 10 folds without. `reuse` returns an identical earlier run.
    """
    job = Job(store, options)
    writer = EstimateWriter(job.run, options.panel, options.specificity, options.prevalence)
    with job.reading() as connection:
        conflicts = read_conflicts(job, connection, options.without_conflicts_of)
        [definition], earlier = read_panels(job, connection, [options.panel], options.on)
    if earlier:
        return read_result(store, earlier)
    is_all = isinstance(options.classifier, str) and options.classifier.lower() == "all"
    named = definition.classifier if options.classifier is None else options.classifier
    classifiers = PAPER_CLASSIFIERS if is_all else [named]
    classifier_name(classifiers[0])  # refuses an unknown one before the audit runs

    with job.computing():
        trial = set_up(job, definition, options.on, keep_shared=options.keep_shared, untrained=conflicts)
        contenders = [Contender(each, definition.frozen_classifier(each)) for each in classifiers]
        found = run_protocols(trial, contenders, _protocols(options, trial, is_all))

    run = job.run
    run.notes += found.notes
    if not found.estimates:
        raise WarehouseError(" ".join(run.messages))
    run.notes.insert(0, PanelOnCohort(options.panel, trial.own.name))
    for estimate in found.estimates:
        writer.add(estimate)
    if any(estimate.protocol.is_frozen for estimate in found.estimates):
        add_steps(run, trial.train, trial.recipe)
    if not all(estimate.protocol.is_frozen for estimate in found.estimates):
        add_steps(run, trial.own, trial.own_recipe)
    for classifier, is_uncalibrated, shares in found.diagnosed:
        keys = {"panel": options.panel, "cohort": trial.target.name, "classifier": classifier}
        run.add("other_diagnoses", vars(shares), **keys, is_uncalibrated=is_uncalibrated)
    if trial.test is not None:
        _add_matches(run, options.panel, trial)
    return read_result(store, job.save())


def _protocols(options: ValidateOptions, trial: StoredTrial, is_all: bool) -> Protocols:
    sets_up_transfer = options.reference_samples or options.without_conflicts_of or options.align != Align.AUTO
    if sets_up_transfer or Protocol.TRANSFER in options.protocols:
        trial.require_test()
    wanted = options.protocols or _default_protocols(trial, is_all)
    if (options.folds, options.repeats) != (10, 10) and Protocol.KFOLD not in wanted:
        raise WarehouseError("--folds and --repeats set up the protocol kfold. Give --protocol kfold too.")
    return Protocols(
        wanted,
        may_skip=not options.protocols,
        splits=options.splits,
        train_per_class=options.train_per_class,
        folds=options.folds,
        repeats=options.repeats,
        align=options.align,
        reference_samples=options.reference_samples,
        seed=options.seed,
    )


def _default_protocols(trial: StoredTrial, is_all: bool) -> list[Protocol]:
    frozen = [Protocol.TRANSFER] if trial.test is not None and len(trial.test) else []
    if is_all:
        return frozen or [Protocol.KFOLD]
    return [*frozen, Protocol.LOOCV, Protocol.HOLDOUT]


def _add_matches(run: Run, panel: str, trial: StoredTrial) -> None:
    for index in trial.panel:
        feature = str(trial.train.feature_ids[index])
        stand_ins = trial.target.everyone.feature_ids[list(trial.groups[index])].tolist()
        keys = {"panel": panel, "cohort": trial.target.name, "feature_id": feature}
        run.add("feature_matches", {"matched_feature_id": stand_ins}, **keys)
        if stand_ins != [feature]:
            run.notes.append(MatchedByGene(feature, tuple(stand_ins)))
