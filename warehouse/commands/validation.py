"""Validating a fixed panel: refitted within a cohort, or frozen and applied to another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import combinations

from panelhouse.analysis.classifiers.catalogue import PAPER_CLASSIFIERS
from panelhouse.analysis.estimates.next_cohort import next_cohort
from panelhouse.analysis.estimates.notes import TransferResult
from panelhouse.analysis.estimates.validation import Contender, Protocols, Validation
from panelhouse.analysis.estimates.validation import validate as run_protocols
from panelhouse.analysis.metrics.results import Estimate
from panelhouse.analysis.models.classifiers import classifier_name
from panelhouse.analysis.models.model import for_classifier
from panelhouse.analysis.notes import Note
from panelhouse.analysis.vocabulary import Align, Protocol
from panelhouse.commands.choices import add_choice
from panelhouse.commands.job import Job
from panelhouse.commands.training import related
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
from panelhouse.telling.phrases import marker_names
from panelhouse.wording import word

# Above this many subjects, a model loses next to nothing by training on nine tenths, and there are far fewer fits.
_MOST_LEFT_OUT_SINGLY = 1000


def validate(store: Store, options: ValidateOptions) -> Result:
    """Estimate a fixed panel in its own cohort, or `on` others, whose transfers are then summarised.

    By default that is transfer (with `on`), LOOCV, LOOCV in each stratum, and random splits. Above 1,000 subjects, 10 x
    10 folds take LOOCV's place. `classifier` may be a scikit-learn classifier. With "all", the default is transfer with
    `on` and 10 x 10 folds without.

    Returns
    -------
    Result
        An estimate for each protocol, classifier and stratum.

    Examples
    --------
    >>> result = warehouse.validate("plasma3", on="replication", protocols="transfer")
    >>> result.estimates[0].metrics["auc"].ci_low
    """
    job = Job(store, options)
    writer = EstimateWriter(job.run, options.panel, options.specificity, options.prevalence)
    with job.reading() as connection:
        conflicts = read_conflicts(job, connection, options.without_conflicts_of)
        [definition], earlier = read_panels(job, connection, [options.panel], *options.on)
    if earlier:
        return read_result(store, earlier)
    is_all = isinstance(options.classifier, str) and options.classifier.lower() == "all"
    named = definition.classifier if options.classifier is None else options.classifier
    classifiers = PAPER_CLASSIFIERS if is_all else [named]
    classifier_name(classifiers[0])  # refuses an unknown one before the audit runs
    if options.reference_samples and len(options.on) > 1:
        raise WarehouseError("Reference samples belong to one cohort. Validate on each cohort with its own.")

    run = job.run
    with job.computing():
        trials, notes = [], []
        for on in options.on or [None]:
            trials.append(set_up(job, definition, on, keep_shared=options.keep_shared, untrained=conflicts))
            notes.append(run.notes)
            run.notes = []
        protocols = [replace(_protocols(options, trial, is_all), keep=writer.keep) for trial in trials]
        contenders = [Contender(each, definition.frozen_classifier(each)) for each in classifiers]
        validations = [run_protocols(trial, contenders, each) for trial, each in zip(trials, protocols, strict=True)]
        _add_next_cohort(job, writer, trials, validations)

    fitted = {}
    for trial, found, own_notes in zip(trials, validations, notes, strict=True):
        if not found.estimates:
            raise WarehouseError(" ".join(map(word, [*own_notes, *found.notes])))
        run.notes += [PanelOnCohort(options.panel, trial.own.name), *own_notes]
        run.notes += [_by_gene(note, job.cohorts[definition.cohort].genes) for note in found.notes]
        _add_validation(writer, trial, found)
        add_choice(job, options.panel, definition.classifier, trial.own, [trial.target.name], found.estimates)
        for estimate in found.estimates:
            if estimate.protocol.is_frozen:
                fitted[trial.train.name] = trial.train, trial.recipe
            else:
                fitted[trial.own.name] = trial.own, trial.own_recipe
    for cohort, recipe in fitted.values():
        add_steps(run, cohort, for_classifier(recipe, classifiers[0]))
    return job.result()


def _by_gene(note: Note, genes: Mapping[str, Sequence[str]]) -> Note:
    """With the markers named as the panel's line names them."""

    def named(features: Sequence[str]) -> tuple[str, ...]:
        return tuple(marker_names(features, ["/".join(genes.get(feature, ())) for feature in features]))

    if isinstance(note, TransferResult) and note.shifted is not None:
        return replace(note, shifted=named(note.shifted), with_gaps=named(note.with_gaps))
    return note


def _add_validation(writer: EstimateWriter, trial: StoredTrial, found: Validation) -> None:
    for estimate in found.estimates:
        writer.add(estimate)
    for classifier, is_uncalibrated, shares in found.diagnosed:
        keys = {"panel": writer.panel, "cohort": trial.target.name, "classifier": classifier}
        writer.run.add("other_diagnoses", vars(shares), **keys, is_uncalibrated=is_uncalibrated)
    if trial.test is not None:
        _add_matches(writer.run, writer.panel, trial)


def _add_next_cohort(
    job: Job, writer: EstimateWriter, trials: Sequence[StoredTrial], validations: Sequence[Validation]
) -> None:
    """Each classifier's summary, if it was transferred to several cohorts."""
    by_classifier: dict[str, list[Estimate]] = {}
    for found in validations:
        for estimate in found.estimates:
            if estimate.protocol == Protocol.TRANSFER:
                by_classifier.setdefault(estimate.classifier, []).append(estimate)
    tested = [trial for trial in trials if trial.test]
    if len(tested) < 2 or not by_classifier:
        return
    name = "+".join(sorted(trial.target.name for trial in tested))
    inflation = _tests_per_donor(job, tested)
    for transfers in by_classifier.values():
        summary, headline = next_cohort(transfers, tested[0].train.outcome, name, inflation=inflation)
        writer.add(summary)
        if len(by_classifier) == 1:
            job.run.notes.append(headline)


def _tests_per_donor(job: Job, trials: Sequence[StoredTrial]) -> float:
    """Above 1 where the predicted cohorts share donors with each other."""
    samples = [set(trial.require_test().sample_ids.tolist()) for trial in trials]
    unshared = [set(each) for each in samples]
    for first, second in combinations(range(len(trials)), 2):
        source = trials[first].target
        unshared[second] -= related(job, source.name, source.dataset, samples[first], trials[second].target)
    return sum(map(len, samples)) / sum(map(len, unshared))


def _protocols(options: ValidateOptions, trial: StoredTrial, is_all: bool) -> Protocols:
    align = _alignment(options)
    sets_up_transfer = options.reference_samples or options.without_conflicts_of or align in (Align.LEVELS, Align.PAPER)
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
        align=align,
        case_share=options.case_share,
        reference_samples=_references(options, trial),
        seed=options.seed,
    )


def _references(options: ValidateOptions, trial: StoredTrial) -> list[str]:
    """An id is taken as it is before it is taken as a glob. One that matches nothing is left to be refused."""
    present = trial.require_test().sample_ids.tolist() if options.reference_samples else []
    references = []
    for given in options.reference_samples:
        matches = [] if given in present else [each for each in present if fnmatchcase(each.lower(), given.lower())]
        references += matches or [given]
    return references


def _alignment(options: ValidateOptions) -> Align:
    """A share of cases asks for the alignment that takes one."""
    if options.case_share is None:
        return options.align
    if not 0 <= options.case_share <= 1:
        raise WarehouseError(f"--case-share must be a fraction from 0 to 1, such as 0.3, not {options.case_share:g}.")
    if options.align == Align.PAPER or options.reference_samples:
        raise WarehouseError("--case-share belongs to --align levels. Leave it out, or the other alignment.")
    return Align.LEVELS if options.align == Align.NONE else options.align


def _default_protocols(trial: StoredTrial, is_all: bool) -> list[Protocol]:
    frozen = [Protocol.TRANSFER] if trial.test is not None and len(trial.test) else []
    if frozen and min(trial.own.count_subjects()) == 0:
        return frozen
    if not trial.own.has_two_classes:
        return [*frozen, Protocol.KFOLD]
    if is_all:
        return frozen or [Protocol.KFOLD]
    is_large = trial.own.subject_codes().max() >= _MOST_LEFT_OUT_SINGLY
    return [*frozen, Protocol.KFOLD if is_large else Protocol.LOOCV, Protocol.HOLDOUT]


def _add_matches(run: Run, panel: str, trial: StoredTrial) -> None:
    for index in trial.panel:
        feature = str(trial.train.feature_ids[index])
        stand_ins = trial.target.feature_ids[list(trial.groups[index])].tolist()
        keys = {"panel": panel, "cohort": trial.target.name, "feature_id": feature}
        run.add("feature_matches", {"matched_feature_id": stand_ins}, **keys)
        if stand_ins != [feature]:
            run.notes.append(MatchedByGene(feature, tuple(stand_ins)))
