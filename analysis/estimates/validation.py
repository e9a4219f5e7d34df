"""All that `validate` computes: a fixed panel refitted within a cohort, or frozen and applied to another."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from panelhouse.analysis import progress
from panelhouse.analysis.arrays import Texts
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.batches import Keep
from panelhouse.analysis.estimates.confounding import confounding
from panelhouse.analysis.estimates.notes import Aside, Skipped
from panelhouse.analysis.estimates.refit import refit
from panelhouse.analysis.estimates.summary import marked
from panelhouse.analysis.estimates.transfer import OtherDiagnoses, Trained, other_diagnoses, train_on, transfer
from panelhouse.analysis.estimates.transfer_gain import with_added_value
from panelhouse.analysis.metrics.results import Estimate
from panelhouse.analysis.models.classifiers import Classifier, is_named
from panelhouse.analysis.notes import Note
from panelhouse.analysis.splits import Splits, leave_one_out, random_splits, stratified_folds, usual_splits
from panelhouse.analysis.steps.base import Recipe
from panelhouse.analysis.vocabulary import Align, OwnClassifier, Protocol


@dataclass(frozen=True)
class Trial:
    """A panel's columns in cohorts that all have the features of `train`, with gaps for those that they lack.

    `own` is what cross-validation divides, and `test` what a frozen model predicts: None without a second cohort.
    `others` have `diagnoses` that are neither case nor control. `choosers` are the samples of `own` that had a
    part in choosing the panel, and `trained_on` those that the frozen model has seen.
    """

    panel: Sequence[int]
    train: Cohort
    recipe: Recipe
    own: Cohort
    own_recipe: Recipe
    test: Cohort | None
    others: Cohort
    diagnoses: Texts
    choosers: Collection[str] = ()
    trained_on: Collection[str] = ()


class Contender(NamedTuple):
    """A classifier, and its form for the panel's own training samples, which a search may have set up."""

    plain: Classifier
    frozen: Classifier


@dataclass(frozen=True)
class Protocols:
    """What to run. With `may_skip`, a protocol that has too few samples gives a note in place of an error."""

    wanted: Sequence[Protocol]
    may_skip: bool = False
    splits: int | None = None
    train_per_class: int | None = None
    folds: int = 10
    repeats: int = 10
    align: Align = Align.NONE
    case_share: float | None = None
    reference_samples: Sequence[str] = ()
    seed: int = 0
    keep: Keep | None = None


class Diagnosed(NamedTuple):
    classifier: str
    is_uncalibrated: bool
    shares: OtherDiagnoses


@dataclass
class Validation:
    estimates: list[Estimate] = field(default_factory=list)
    diagnosed: list[Diagnosed] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def validate(trial: Trial, contenders: Sequence[Contender], protocols: Protocols) -> Validation:
    """Each contender under each protocol. With several, their results get no notes of their own."""
    work = _Work(trial, protocols)
    divisions = work.divide(is_svm=all(is_named(each.plain, OwnClassifier.SVM) for each in contenders))
    for done, contender in enumerate(contenders, 1):
        if Protocol.TRANSFER in protocols.wanted:
            work.transfer(contender.frozen, is_brief=len(contenders) > 1)
        elif trial.test is None and work.has_others:
            work.diagnose(work.train(contender.frozen), is_uncalibrated=False)
        for splits in divisions:
            work.refit(contender.plain, splits)
        progress.report("Classifiers", done, len(contenders))
    return work.found


class _Work:
    def __init__(self, trial: Trial, protocols: Protocols) -> None:
        self.trial = trial
        self.protocols = protocols
        self.found = Validation()
        self.has_others = (
            trial.train.has_two_classes and not np.isnan(trial.others.values[:, trial.panel]).all(axis=0).any()
        )
        self._confounded: dict[str | None, bool] = {}
        self._is_confounded(None)

    def divide(self, *, is_svm: bool) -> list[Splits]:
        """Each protocol's splits, made first so that a bad count is refused before anything is fitted."""
        own, asked, divisions = self.trial.own, self.protocols, []
        for protocol in dict.fromkeys(asked.wanted):
            if protocol.is_frozen:
                continue
            if protocol != Protocol.KFOLD and not own.has_two_classes:
                raise AnalysisError(
                    f"The protocol {protocol} is for two classes, and the outcome of {own.name} is "
                    f"{own.outcome.name}. Use kfold."
                )
            try:
                own.require(3, f"The protocol {protocol}")
            except AnalysisError as error:
                if not asked.may_skip:
                    raise
                self.found.notes.append(Skipped(None, str(error)))
                continue
            if protocol == Protocol.LOOCV:
                splits = leave_one_out(own)
            elif protocol == Protocol.HOLDOUT:
                count = usual_splits(len(own), is_svm=is_svm) if asked.splits is None else asked.splits
                splits = random_splits(own, splits=count, train_per_class=asked.train_per_class, seed=asked.seed)
            else:
                splits = stratified_folds(own, folds=asked.folds, repeats=asked.repeats, seed=asked.seed)
            divisions.append(splits)
        return divisions

    def train(self, classifier: Classifier) -> Trained:
        trial = self.trial
        return train_on(trial.train, trial.panel, classifier=classifier, recipe=trial.recipe, seed=self.protocols.seed)

    def transfer(self, classifier: Classifier, *, is_brief: bool) -> None:
        trial = self.trial
        asked = self.protocols
        trained = self.train(classifier)
        assert trial.test is not None
        moved = transfer(
            trained,
            trial.test,
            align=asked.align,
            case_share=asked.case_share,
            reference_samples=asked.reference_samples,
        )
        if not is_brief:
            moved = with_added_value(moved, trained, trial.test, asked.seed)
        seen = {*trial.choosers, *trial.trained_on}
        estimates = [marked(each, seen=seen, is_confounded=self._is_confounded(None)) for each in moved.estimates]
        self.found.estimates += estimates
        if not is_brief:
            self.found.notes += [replace(moved, frozen=estimates[0]).result, *map(Aside, estimates[-1].notes)]
        if self.has_others:
            self.diagnose(trained, is_uncalibrated=moved.frozen.is_uncalibrated)

    def diagnose(self, trained: Trained, *, is_uncalibrated: bool) -> None:
        shares = other_diagnoses(trained, self.trial.others, self.trial.diagnoses)
        self.found.diagnosed.append(Diagnosed(trained.classifier, is_uncalibrated, shares))

    def refit(self, classifier: Classifier, splits: Splits) -> None:
        """The whole cohort's estimate and, for LOOCV, each stratum's."""
        trial, own = self.trial, self.trial.own

        def estimate(cohort: Cohort, splits: Splits) -> Estimate:
            seed = self.protocols.seed
            keep = self.protocols.keep
            recipe = trial.own_recipe
            return refit(cohort, trial.panel, splits, classifier=classifier, recipe=recipe, seed=seed, keep=keep)

        estimates = [estimate(own, splits)]
        strata = own.stratum_names() if splits.protocol == Protocol.LOOCV else ()
        for stratum in strata if len(strata) > 1 else ():
            part = own.stratum(stratum)
            try:
                within = estimate(part, leave_one_out(part))
            except AnalysisError as error:
                self.found.notes.append(Skipped(stratum, str(error)))
            else:
                estimates.append(replace(within, cohort=own.name, train_cohort=own.name, stratum=stratum))
        for each in estimates:
            is_confounded = self._is_confounded(None) or self._is_confounded(each.stratum)
            self.found.estimates.append(marked(each, seen=trial.choosers, is_confounded=is_confounded))

    def _is_confounded(self, stratum: str | None) -> bool:
        """Of the whole cohort or of one stratum, which can be confounded where the whole is not."""
        if stratum not in self._confounded:
            facts = self.trial.own.columns([])
            warning = confounding(facts if stratum is None else facts.stratum(stratum), seed=self.protocols.seed)
            self._confounded[stratum] = warning is not None
            self.found.notes += filter(None, [warning])
        return self._confounded[stratum]
