"""Validating a fixed panel: refitted within a cohort, or frozen and applied to another."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from panelhouse.analysis import progress
from panelhouse.analysis.classifiers.catalogue import PAPER_CLASSIFIERS
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates import refit
from panelhouse.analysis.estimates.nested import confounding
from panelhouse.analysis.estimates.splits import Splits, leave_one_out, random_splits, stratified_folds
from panelhouse.analysis.estimates.transfer import other_diagnoses, transfer
from panelhouse.analysis.pipeline.models import Classifier, classifier_name
from panelhouse.commands.job import Job
from panelhouse.commands.trial import Trial, read_conflicts, read_panels, set_up
from panelhouse.errors import WarehouseError
from panelhouse.options.estimates import ValidateOptions
from panelhouse.results.estimate_rows import EstimateWriter
from panelhouse.results.objects import Result
from panelhouse.results.reading import read_result
from panelhouse.store import Store

_DIVIDERS: dict[str, Callable[..., Splits]] = {
    "loocv": leave_one_out,
    "holdout": random_splits,
    "kfold": stratified_folds,
}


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
    classifiers = (
        list(PAPER_CLASSIFIERS)
        if is_all
        else [definition.classifier if options.classifier is None else options.classifier]
    )
    classifier_name(classifiers[0])
    with job.computing():
        trial = set_up(job, definition, options.on, keep_shared=options.keep_shared, untrained=conflicts)
        if (
            options.reference_samples
            or options.without_conflicts_of
            or options.align != "auto"
            or "transfer" in options.protocols
        ):
            trial.require_test()
        wanted = options.protocols or _default_protocols(trial, is_all)
        if (options.folds, options.repeats) != (10, 10) and "kfold" not in wanted:
            raise WarehouseError("--folds and --repeats set up the protocol kfold. Give --protocol kfold too.")
        job.run.messages.insert(0, f"Panel {options.panel} on {trial.own.name}.")
        settings: dict[str, dict[str, Any]] = {
            "loocv": {},
            "holdout": {"splits": options.splits, "train_per_class": options.train_per_class},
            "kfold": {"folds": options.folds, "repeats": options.repeats},
        }
        refits = {protocol: settings[protocol] for protocol in wanted if protocol in settings}
        validation = _Validation(trial, writer, options.seed, is_brief=is_all)
        divisions = validation.divide(refits, may_skip=not options.protocols)
        for done, each in enumerate(classifiers, 1):
            if "transfer" in wanted:
                validation.add_transfer(definition.frozen_classifier(each), options.align, options.reference_samples)
            elif trial.test is None:
                validation.add_other_diagnoses(definition.frozen_classifier(each), is_uncalibrated=False)
            for protocol, divided in divisions.items():
                validation.add_refit(each, protocol, divided)
            progress.report("Classifiers", done, len(classifiers))
    if not job.run.count("estimates"):
        raise WarehouseError(" ".join(job.run.messages[1:]))
    _add_matches(writer, trial, definition.features)
    job.run.messages = list(dict.fromkeys(job.run.messages))
    return read_result(store, job.save())


def _default_protocols(trial: Trial, is_all: bool) -> list[str]:
    can_transfer = trial.test is not None and len(trial.test.sample_ids) > 0
    if is_all:
        return ["transfer" if can_transfer else "kfold"]
    return ["transfer"] * can_transfer + ["loocv", "holdout"]


@dataclass
class _Validation:
    """Adds a trial's estimates to the run. `is_brief` leaves out the headlines of each classifier."""

    trial: Trial
    writer: EstimateWriter
    seed: int
    is_brief: bool

    def __post_init__(self) -> None:
        self._markers = self.trial.own.columns(self.trial.panel)
        self._confounded: dict[str | None, bool] = {}
        self._is_confounded(None)

    def divide(self, protocols: Mapping[str, Mapping[str, Any]], *, may_skip: bool) -> dict[str, Splits]:
        """Each protocol's splits, made first so that a bad count is refused before anything is fitted."""
        divisions = {}
        for protocol, settings in protocols.items():
            try:
                self._markers.require(3, f"The protocol {protocol}")
            except AnalysisError as error:
                if not may_skip:
                    raise
                self.writer.run.messages.append(str(error))
                continue
            seeded = {} if protocol == "loocv" else {"seed": self.seed}
            divisions[protocol] = _DIVIDERS[protocol](self._markers, **settings, **seeded)
        return divisions

    def add_transfer(self, classifier: Classifier, align: str, reference_samples: Sequence[str]) -> None:
        trial = self.trial
        moved = transfer(
            trial.train,
            trial.require_test(),
            trial.panel,
            classifier=classifier,
            adjustment=trial.training.adjustment,
            align=align,
            reference_samples=reference_samples,
            seed=self.seed,
        )
        self.writer.add_transfer(
            moved,
            prefix=None if self.is_brief else f"Trained on {trial.train.name}",
            choosers=trial.choosers | trial.trained_on,
            is_confounded=self._is_confounded(None),
        )
        self.add_other_diagnoses(classifier, is_uncalibrated=moved.frozen.is_uncalibrated)

    def add_refit(self, classifier: Classifier, protocol: str, splits: Splits) -> None:
        """The whole cohort's estimate and, for LOOCV, each stratum's."""
        markers, panel, adjustment = self._markers, range(len(self.trial.panel)), self.trial.own_adjustment
        found = [refit.refit(markers, panel, splits, protocol, classifier, adjustment, self.seed)]
        if protocol == "loocv" and markers.strata is not None:
            within = partial(refit.loocv, panel=panel, classifier=classifier, adjustment=adjustment, seed=self.seed)
            strata = refit.per_stratum(markers, within)
            found += strata.estimates
            self.writer.run.messages += [f"Skipped the stratum {name}: {why}" for name, why in strata.skipped.items()]
        for estimate in found:
            is_confounded = self._is_confounded(None) or self._is_confounded(estimate.stratum)
            self.writer.add(estimate, choosers=self.trial.choosers, is_confounded=is_confounded)

    def add_other_diagnoses(self, classifier: Classifier, *, is_uncalibrated: bool) -> None:
        trial, run = self.trial, self.writer.run
        rows = ~trial.target.is_labelled & ~np.isin(trial.target.everyone.sample_ids, list(trial.trained_on))
        others = trial.frozen_view(rows).columns(trial.panel)
        if not rows.any() or np.isnan(others.values).all(axis=0).any():
            return
        called = other_diagnoses(
            trial.train.columns(trial.panel),
            others,
            trial.target.labels[rows],
            range(len(trial.panel)),
            classifier=classifier,
            adjustment=trial.training.adjustment,
            seed=self.seed,
        )
        run.add(
            "other_diagnoses",
            vars(called),
            panel=self.writer.panel,
            cohort=trial.target.name,
            classifier=classifier_name(classifier),
            is_uncalibrated=is_uncalibrated,
        )

    def _is_confounded(self, stratum: str | None) -> bool:
        """Of the whole cohort or of one stratum, which can be confounded where the whole is not."""
        if stratum not in self._confounded:
            warning = confounding(self._markers if stratum is None else self._markers.stratum(stratum), seed=self.seed)
            self._confounded[stratum] = bool(warning)
            self.writer.run.messages += filter(None, [warning])
        return self._confounded[stratum]


def _add_matches(writer: EstimateWriter, trial: Trial, features: Sequence[str]) -> None:
    if trial.test is None:
        return
    for feature, index in zip(features, trial.panel, strict=True):
        ids = trial.target.everyone.feature_ids[list(trial.groups[index])].tolist()
        keys = {"panel": writer.panel, "cohort": trial.target.name, "feature_id": feature}
        writer.run.add("feature_matches", {"matched_feature_id": ids}, **keys)
        if ids != [feature]:
            stand_in = ids[0] if len(ids) == 1 else f"the mean of {', '.join(ids)}"
            writer.run.messages.append(f"{feature} is matched by gene to {stand_in}.")
