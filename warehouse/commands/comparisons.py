"""A panel against random signatures, and against another panel."""

import numpy as np

from panelhouse.analysis.estimates.baselines import random_signatures
from panelhouse.analysis.estimates.roc import compare_aucs
from panelhouse.analysis.estimates.transfer import transfer
from panelhouse.analysis.pipeline.models import Classifier
from panelhouse.commands.job import Job, pool_features
from panelhouse.commands.trial import read_panels, set_up
from panelhouse.results.estimate_rows import OPTIMISTIC
from panelhouse.results.objects import Result
from panelhouse.results.reading import read_result
from panelhouse.results.search_rows import add_test
from panelhouse.store import Store


def baseline(
    store: Store,
    panel: str,
    *,
    on: str | None = None,
    signatures: int = 20,
    size: int | None = None,
    pool: str | None = None,
    classifier: Classifier = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: str | None = None,
    reuse: bool = False,
) -> Result:
    """Place a panel among random signatures of its `size`, drawn from all features or from `pool`.

    Each is tested `on` a second cohort, or else by ten folds. The default classifier is a forest of 150 trees.
    """
    job = Job("baseline", locals())
    with job.reading() as connection:
        job.use(connection, "pool", pool)
        [definition], earlier = read_panels(job, connection, [panel], on)
        allowed = pool_features(connection, pool, definition.cohort) if pool else None
    if earlier:
        return read_result(store, earlier)
    with job.computing():
        trial = set_up(job, definition, on)
        test = None if trial.test is None else trial.require_test()
        drawn = random_signatures(
            trial.train,
            test,
            trial.panel,
            signatures=signatures,
            size=size,
            pool=None if allowed is None else np.flatnonzero(np.isin(trial.train.feature_ids, list(allowed))),
            classifier=classifier,
            adjustment=trial.training.adjustment,
            seed=seed,
        )
    predicted = (trial.train if test is None else test).sample_ids.tolist()
    errors, is_optimistic = drawn.errors, not trial.choosers.isdisjoint(predicted)
    add_test(
        job.run,
        errors.observed,
        drawn.errors_by_seed,
        errors.p_value,
        members=trial.train.feature_ids[drawn.signatures],
        panel=panel,
        cohort=trial.own.name,
        test="random_signatures",
        classifier=drawn.classifier,
        size=drawn.signatures.shape[1],
        other=pool,
        statistic="errors",
        n_samples=len(predicted),
        is_optimistic=is_optimistic,
    )
    job.run.messages.append(
        f"{panel} makes {errors.observed:.1f} errors in {len(predicted)} samples of {trial.own.name}. {signatures} "
        f"random signatures of {drawn.signatures.shape[1]} make {errors.random.mean():.1f} on average "
        f"({errors.random.min():.1f} to {errors.random.max():.1f}); it ranks {errors.rank} of {signatures + 1}."
        + OPTIMISTIC
        * is_optimistic
    )
    return read_result(store, job.save())


def compare(
    store: Store,
    panel: str,
    other: str,
    *,
    on: str,
    classifier: Classifier = None,
    seed: int = 0,
    reuse: bool = False,
) -> Result:
    """DeLong's paired test of two panels' AUCs, each trained on its own cohort and applied, frozen, `on` a third."""
    job = Job("compare", locals())
    with job.reading() as connection:
        definitions, earlier = read_panels(job, connection, [panel, other], on)
    if earlier:
        return read_result(store, earlier)
    with job.computing():
        trials = [set_up(job, definition, on) for definition in definitions]
        tests = [trial.require_test() for trial in trials]
        common = np.intersect1d(tests[0].sample_ids, tests[1].sample_ids)
        first, second = (
            transfer(
                trial.train,
                test.rows(np.isin(test.sample_ids, common)),
                trial.panel,
                classifier=definition.frozen_classifier(classifier),
                adjustment=trial.training.adjustment,
                align="none",
                seed=seed,
            ).frozen
            for trial, test, definition in zip(trials, tests, definitions, strict=True)
        )
    difference = compare_aucs(first, second)
    is_optimistic = any(not trial.choosers.isdisjoint(common.tolist()) for trial in trials)
    job.run.add(
        "significance_tests",
        test_id=1,
        panel=panel,
        cohort=on,
        test="delong",
        classifier=first.classifier,
        other=other,
        statistic="auc difference",
        observed=difference.value,
        ci_low=difference.ci_low,
        ci_high=difference.ci_high,
        n_samples=len(common),
        p_value=difference.p_value,
        is_optimistic=is_optimistic,
    )
    job.run.messages.append(
        f"AUC on {on}: {panel} {first.metrics['auc']:.3f}, {other} {second.metrics['auc']:.3f}. The difference is "
        f"{difference.value:.3f} (95% interval {difference.ci_low:.3f} to {difference.ci_high:.3f}); "
        f"DeLong's paired p = {difference.p_value:.3g}." + OPTIMISTIC * is_optimistic
    )
    return read_result(store, job.save())
