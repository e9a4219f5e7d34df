"""A panel against random signatures, and against another panel."""

import numpy as np

from panelhouse.analysis.estimates.baselines import random_signatures
from panelhouse.analysis.estimates.transfer import train_on, transfer
from panelhouse.analysis.metrics.roc import compare_aucs
from panelhouse.analysis.vocabulary import Align, Metric, Test
from panelhouse.commands.job import Job, pool_columns, pool_features
from panelhouse.commands.trial import read_panels, set_up
from panelhouse.notes import AmongSignatures, ClassifiersDiffer, Compared
from panelhouse.options.estimates import BaselineOptions, CompareOptions
from panelhouse.results.objects import Result
from panelhouse.results.reading import read_result
from panelhouse.results.search_rows import add_test
from panelhouse.store import Store


def baseline(store: Store, options: BaselineOptions) -> Result:
    """Place a panel among random signatures, drawn from all features or from a pool.

    Each is tested `on` a second cohort, or else by ten folds.

    Returns
    -------
    Result
        Its `messages` give the panel's rank. The table `random_signatures` has each signature.

    Examples
    --------
    >>> warehouse.baseline("plasma3", on="replication", classifier="Logistic").messages
    """
    job = Job(store, options)
    with job.reading() as connection:
        job.use(connection, "pool", options.pool)
        [definition], earlier = read_panels(job, connection, [options.panel], options.on)
        allowed = pool_features(connection, options.pool, definition.cohort) if options.pool else None
    if earlier:
        return read_result(store, earlier)
    with job.computing():
        trial = set_up(job, definition, options.on)
        trial.train.require_two_classes("A baseline of random signatures")
        test = None if trial.test is None else trial.require_test()
        drawn = random_signatures(
            trial.train,
            test,
            trial.panel,
            signatures=options.signatures,
            size=options.size,
            pool=pool_columns(trial.train, allowed),
            classifier=options.classifier,
            recipe=trial.recipe,
            seed=options.seed,
        )
    predicted = (trial.train if test is None else test).sample_ids.tolist()
    errors = drawn.errors
    is_optimistic = not set(predicted).isdisjoint(trial.choosers)
    add_test(
        job.run,
        errors.observed,
        drawn.errors_by_seed,
        errors.p_value,
        members=trial.train.feature_ids[drawn.signatures],
        panel=options.panel,
        cohort=trial.own.name,
        test=Test.RANDOM_SIGNATURES,
        classifier=drawn.classifier,
        size=drawn.signatures.shape[1],
        other=options.pool,
        statistic="errors",
        n_samples=len(predicted),
        is_optimistic=is_optimistic,
    )
    note = AmongSignatures(
        options.panel,
        trial.own.name,
        n_samples=len(predicted),
        errors=errors.observed,
        n_signatures=options.signatures,
        size=drawn.signatures.shape[1],
        mean_errors=float(errors.random.mean()),
        fewest_errors=float(errors.random.min()),
        most_errors=float(errors.random.max()),
        rank=errors.rank,
        is_optimistic=is_optimistic,
    )
    job.run.notes.append(note)
    return job.result()


def compare(store: Store, options: CompareOptions) -> Result:
    """DeLong's paired test of two panels' AUCs, each trained on its own cohort and applied, frozen, `on` a third.

    Returns
    -------
    Result
        Its `messages` give the difference and its p value.

    Examples
    --------
    >>> warehouse.compare("plasma3", "published", on="replication").messages
    """
    job = Job(store, options)
    with job.reading() as connection:
        definitions, earlier = read_panels(job, connection, [options.panel, options.other], options.on)
    if earlier:
        return read_result(store, earlier)
    with job.computing():
        trials = [set_up(job, definition, options.on) for definition in definitions]
        for trial in trials:
            trial.train.require_two_classes("DeLong's test")
        tests = [trial.require_test() for trial in trials]
        common = np.intersect1d(tests[0].sample_ids, tests[1].sample_ids)
        estimates = []
        for trial, test, definition in zip(trials, tests, definitions, strict=True):
            classifier = definition.frozen_classifier(options.classifier)
            trained = train_on(trial.train, trial.panel, classifier=classifier, recipe=trial.recipe, seed=options.seed)
            estimates.append(transfer(trained, test.rows(np.isin(test.sample_ids, common)), align=Align.NONE).frozen)
    first, second = estimates
    difference = compare_aucs(first, second)
    is_optimistic = any(not set(common.tolist()).isdisjoint(trial.choosers) for trial in trials)
    job.run.add(
        "significance_tests",
        test_id=1,
        panel=options.panel,
        cohort=options.on,
        test=Test.DELONG,
        classifier=first.classifier,
        other=options.other,
        statistic="auc difference",
        observed=difference.value,
        ci_low=difference.ci_low,
        ci_high=difference.ci_high,
        n_samples=len(common),
        p_value=difference.p_value,
        is_optimistic=is_optimistic,
    )
    note = Compared(
        options.on,
        panels=(options.panel, options.other),
        aucs=(first.metrics[Metric.AUC], second.metrics[Metric.AUC]),
        difference=(difference.value, difference.ci_low, difference.ci_high),
        p_value=difference.p_value,
        is_optimistic=is_optimistic,
    )
    job.run.notes.append(note)
    if first.classifier != second.classifier:
        job.run.notes.append(ClassifiersDiffer(note.panels, (first.classifier, second.classifier)))
    return job.result()
