"""Validating a fixed panel: refitted within a cohort, or frozen and applied to another."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from panelhouse.analyses.job import Job
from panelhouse.analyses.trial import Trial, read_conflicts, read_panels, set_up
from panelhouse.analysis.classifiers.catalogue import PAPER_CLASSIFIERS
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates import refit
from panelhouse.analysis.estimates.nested import confounding
from panelhouse.analysis.estimates.results import Estimate
from panelhouse.analysis.estimates.transfer import ALIGNMENTS, other_diagnoses, transfer
from panelhouse.analysis.pipeline.models import Classifier, classifier_name
from panelhouse.errors import WarehouseError, one_of
from panelhouse.marts.arrays import NO_STRATUM
from panelhouse.names import Texts, as_list
from panelhouse.results.estimate_rows import EstimateWriter
from panelhouse.results.objects import Outcome
from panelhouse.results.reading import read_outcome
from panelhouse.store import Store

PROTOCOLS = ("transfer", "loocv", "holdout", "kfold")


def validate(
    store: Store,
    panel: str,
    *,
    on: str | None = None,
    classifier: Classifier = None,
    protocols: Texts = (),
    splits: int = 5000,
    train_per_class: int | None = None,
    folds: int = 10,
    repeats: int = 10,
    align: str = "auto",
    reference_samples: Texts = (),
    keep_shared: bool = False,
    without_conflicts_of: str | None = None,
    specificity: float = 0.9,
    prevalence: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: str | None = None,
    reuse: bool = False,
) -> Outcome:
    """Estimate a fixed panel in its own cohort, or `on` another.

    By default that is transfer (with `on`), LOOCV, LOOCV in each stratum, and `splits` random splits.
    `classifier` is a name, a scikit-learn classifier, or "all" for the 24 of Gomez Ravetti and Moscato, which
    default to transfer with `on` and to 10 x 10 folds without. `reuse` returns an identical earlier run.
    """
    protocols = [one_of("protocol", protocol, PROTOCOLS) for protocol in as_list(protocols)]
    reference_samples, align = as_list(reference_samples), one_of("alignment", align, ALIGNMENTS)
    job = Job("validate", locals())
    writer = EstimateWriter(job.run, panel, specificity, prevalence)
    with job.reading() as connection:
        conflicts = read_conflicts(job, connection, without_conflicts_of)
        [definition], earlier = read_panels(job, connection, [panel], on)
    if earlier:
        return read_outcome(store, earlier)
    is_all = isinstance(classifier, str) and classifier.lower() == "all"
    classifiers = list(PAPER_CLASSIFIERS) if is_all else [definition.classifier if classifier is None else classifier]
    classifier_name(classifiers[0])
    with job.computing():
        trial = set_up(job, definition, on, keep_shared=keep_shared, untrained=conflicts)
        if reference_samples or without_conflicts_of or align != "auto" or "transfer" in protocols:
            trial.require_test()
        wanted = protocols or _default_protocols(trial, is_all)
        job.run.messages.insert(0, f"Panel {panel} on {trial.own.name}.")
        warning = confounding(trial.own, seed=seed)
        if is_confounded := warning is not None:
            job.run.messages.append(str(warning))
        settings: dict[str, dict[str, Any]] = {
            "loocv": {},
            "holdout": {"splits": splits, "train_per_class": train_per_class},
            "kfold": {"folds": folds, "repeats": repeats},
        }
        markers = trial.own.columns(trial.panel)
        for each in classifiers:
            frozen: dict[str, Any] = {"classifier": definition.frozen_classifier(each), "seed": seed}
            if "transfer" in wanted:
                moved = transfer(
                    trial.train,
                    trial.require_test(),
                    trial.panel,
                    adjustment=trial.training.adjustment,
                    align=align,
                    reference_samples=reference_samples,
                    **frozen,
                )
                prefix = None if is_all else f"Trained on {trial.train.name}"
                seen = trial.choosers | trial.trained_on
                writer.add_transfer(moved, prefix=prefix, choosers=seen, is_confounded=is_confounded)
                _add_other_diagnoses(writer, trial, frozen, is_uncalibrated=moved.frozen.is_uncalibrated)
            elif trial.test is None:
                _add_other_diagnoses(writer, trial, frozen, is_uncalibrated=False)
            for protocol in (name for name in wanted if name in settings):
                estimate = partial(
                    getattr(refit, protocol),
                    panel=range(len(trial.panel)),
                    adjustment=trial.own_adjustment,
                    classifier=each,
                    seed=seed,
                    **settings[protocol],
                )
                for found in _refitted(job, markers, estimate, protocol, may_skip=not protocols):
                    writer.add(found, choosers=trial.choosers, is_confounded=is_confounded)
    if not job.run.count("estimates"):
        raise WarehouseError(" ".join(job.run.messages[1:]))
    _add_matches(writer, trial, definition.features)
    job.run.messages = list(dict.fromkeys(job.run.messages))
    return read_outcome(store, job.save())


def _default_protocols(trial: Trial, is_all: bool) -> list[str]:
    can_transfer = trial.test is not None and len(trial.test.sample_ids) > 0
    if is_all:
        return ["transfer" if can_transfer else "kfold"]
    return ["transfer"] * can_transfer + ["loocv", "holdout"]


def _refitted(
    job: Job, markers: Cohort, estimate: Callable[..., Estimate], protocol: str, *, may_skip: bool
) -> list[Estimate]:
    """The whole cohort's estimate and, for LOOCV, each stratum's."""
    try:
        markers.require(3, f"The protocol {protocol}")
    except AnalysisError as error:
        if not may_skip:
            raise
        job.run.messages.append(str(error))
        return []
    found = [estimate(markers)]
    if protocol == "loocv" and markers.strata is not None:
        strata = refit.per_stratum(markers.rows(markers.strata != NO_STRATUM), estimate)
        found += strata.estimates
        job.run.messages += [f"Skipped the stratum {name}: {why}" for name, why in strata.skipped.items()]
    return found


def _add_other_diagnoses(
    writer: EstimateWriter, trial: Trial, shared: dict[str, Any], *, is_uncalibrated: bool
) -> None:
    target = trial.target
    rows = ~target.is_labelled
    others = trial.frozen_view(rows).columns(trial.panel)
    if not rows.any() or np.isnan(others.values).all(axis=0).any():
        return
    panel = range(len(trial.panel))
    train = trial.train.columns(trial.panel)
    called = other_diagnoses(train, others, target.labels[rows], panel, adjustment=trial.training.adjustment, **shared)
    writer.run.add(
        "other_diagnoses",
        {
            "diagnosis": called.diagnosis,
            "n_samples": called.n_samples,
            "share_positive": called.share,
            "ci_low": called.ci_low,
            "ci_high": called.ci_high,
        },
        panel=writer.panel,
        cohort=target.name,
        classifier=classifier_name(shared["classifier"]),
        is_uncalibrated=is_uncalibrated,
    )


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
