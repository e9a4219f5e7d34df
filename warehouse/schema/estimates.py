"""Estimates of how well a panel classifies, and tests against chance."""

from panelhouse.schema.declaration import (
    CI_HIGH,
    CI_LOW,
    FLAG,
    INTEGER,
    NUMBER,
    NUMBERS,
    OUTCOME,
    PANEL,
    PREDICTED_GROUP,
    SAMPLE,
    TEXT,
    TEXTS,
    Parent,
    result,
)

_KEYS = "panel, cohort, train_cohort, stratum, protocol, classifier, is_corrected, alignment"
_COHORT = TEXT, "The cohort that was predicted."
_TRAIN_COHORT = TEXT, "The cohort that the model was trained on."
_CLASSIFIER = TEXT, "The classifier; 'covariates' for the model that sees no marker, 'combined' for it with the score."
_UNCALIBRATED = FLAG, "The markers' levels have shifted since training, so the frozen threshold does not hold."
_OPTIMISTIC = FLAG, "The predicted samples helped to choose the panel, or this is the best of several scores."

result(
    "estimates",
    "One row per estimate: a panel's classifier under one protocol, with its confusion matrix.",
    latest_by=_KEYS,
    estimate_id=(INTEGER, "The estimate's number within its run."),
    panel=PANEL,
    cohort=_COHORT,
    train_cohort=_TRAIN_COHORT,
    stratum=(TEXT, "The stratum that was predicted; null for the whole cohort."),
    protocol=(TEXT, "search, nested, loocv, holdout, kfold, transfer, transfer_aligned or next_cohort."),
    classifier=_CLASSIFIER,
    is_corrected=(FLAG, "Whether values were corrected for covariates."),
    alignment=(TEXT, "For transfer_aligned: levels, reference or paper."),
    is_optimistic=_OPTIMISTIC,
    is_confounded=(
        FLAG,
        "Covariates or a technical fact, such as a plate, predict the label: the cohort cannot separate the two.",
    ),
    is_uncalibrated=_UNCALIBRATED,
    n_cases=(INTEGER, "Cases that were predicted, or events."),
    n_controls=(INTEGER, "Controls that were predicted, or censored samples."),
    true_positives=(NUMBER, "Cases called case, as a mean over repeats."),
    false_positives=(NUMBER, "Controls called case, as a mean over repeats."),
    false_negatives=(NUMBER, "Cases called control, as a mean over repeats."),
    true_negatives=(NUMBER, "Controls called control, as a mean over repeats."),
    fisher_p=(NUMBER, "Fisher's two-sided exact test of the rounded confusion matrix."),
    brier_score=(NUMBER, "Mean squared error of the probabilities, if the classifier gives any."),
    notes=(TEXTS, "What was substituted or left out."),
    outcome=OUTCOME,
    n_samples=(INTEGER, "Samples that were predicted; null in a run of release 0.1.0."),
    horizon=(NUMBER, "For a time to an event, the time by which its AUC, probabilities and calibration count events."),
)
detail = Parent(
    "estimates", carried=f"{_KEYS}, is_optimistic, is_confounded, is_uncalibrated", keys=("estimate_id",)
).detail

detail(
    "metrics",
    "One row per estimate and metric.",
    metric=(
        TEXT,
        "auc, balanced_accuracy, accuracy, sensitivity, specificity, ppv, npv, fdr or for; for other outcomes "
        "c_index, hazard_ratio, r2, mae or correlation.",
    ),
    value=(NUMBER, "A fraction, for classes."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    ci_method=(TEXT, "The method behind the interval. That of next_cohort is the range for a new cohort."),
)
detail(
    "added_value",
    "One row per nested or transferred estimate with covariates: what the panel's score adds to them.",
    covariates=(TEXTS, "The covariates; in a nested estimate also the batch and stratum."),
    metric=(TEXT, "What the three numbers measure."),
    covariates_only=(NUMBER, "Of a model of the covariates alone."),
    combined=(NUMBER, "Of a model of the covariates and the panel's score."),
    gain=(NUMBER, "The difference."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    p_value=(NUMBER, "Two-sided, against no gain."),
)
detail(
    "predictions",
    "One row per estimate, repeat and predicted sample.",
    repeat=(INTEGER, "The repeat, random split or seed, from 0."),
    fold=(INTEGER, "The fold within the repeat, from 0."),
    sample_id=SAMPLE,
    is_case=(FLAG, "The sample's true class, or whether it had the event."),
    score=(
        NUMBER,
        "Higher is more like a case, or an earlier event; or the predicted number; or that of the class called.",
    ),
    probability=(NUMBER, "Of being a case, of an event by the horizon, or of the class called, if there is one."),
    predicted_case=(FLAG, "The call, with two classes."),
    time=(NUMBER, "The time of the event or of censoring."),
    outcome_value=(NUMBER, "The true number."),
    training_mean=(NUMBER, "The mean number of the model's training samples."),
    class_name=(TEXT, "The true one of several classes."),
    predicted_group=PREDICTED_GROUP,
    class_probabilities=(NUMBERS, "Of each of several classes, in the sorted order of their names."),
)
detail(
    "roc_points",
    "One row per estimate and point of its ROC curve, which is averaged where there are several models.",
    false_positive_rate=(NUMBER, "One minus specificity."),
    true_positive_rate=(NUMBER, "Sensitivity."),
    threshold=(NUMBER, "The least score that is called a case; null on an averaged curve."),
)
detail(
    "calibration_points",
    "One row per estimate with probabilities and tenth of probability that holds predictions, or risk group.",
    predicted=(NUMBER, "Mean predicted probability."),
    observed=(NUMBER, "Share of cases, or of events by the horizon."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    n_subjects=(NUMBER, "Effective number of subjects."),
)
detail(
    "decision_curves",
    "One row per estimate and risk threshold.",
    risk=(NUMBER, "The risk at which one would act."),
    net_benefit=(NUMBER, "Net benefit of acting on the panel."),
    treat_all=(NUMBER, "Net benefit of acting on everyone."),
)
detail(
    "operating_points",
    "One row per estimate and metric at a chosen specificity or prevalence.",
    metric=(TEXT, "sensitivity, ppv or npv."),
    specificity=(NUMBER, "The specificity at which sensitivity is read."),
    prevalence=(NUMBER, "The prevalence at which PPV and NPV are worked out."),
    value=(NUMBER, "A fraction."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    ci_method=(TEXT, "The method behind the interval."),
)
result(
    "panel_choices",
    "One row per cohort and protocol under which several panels were tried, with an estimate for the best of them.",
    latest_by="cohort, protocol",
    cohort=_COHORT,
    protocol=(TEXT, "nested or transfer."),
    n_panels=(INTEGER, "Different panels that were tried, with any that were since replaced or removed."),
    best_panel=(TEXT, "The name that the best of them had."),
    metric=(TEXT, "auc."),
    apparent=(NUMBER, "The best one's own estimate, which the choice makes optimistic."),
    value=(NUMBER, "The estimate after the bootstrap bias correction of Tsamardinos et al."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
)
result(
    "feature_matches",
    "One row per panel member and feature of another cohort that stood in for it. Several are averaged.",
    latest_by="panel, cohort",
    panel=PANEL,
    cohort=_COHORT,
    feature_id=(TEXT, "The panel's member."),
    matched_feature_id=(TEXT, "A feature of the predicted cohort with the same id or gene."),
)
result(
    "other_diagnoses",
    "One row per panel and diagnosis that is neither case nor control, with how often the panel calls it a case.",
    latest_by="panel, cohort, classifier",
    panel=PANEL,
    cohort=_COHORT,
    classifier=_CLASSIFIER,
    diagnosis=(TEXT, "The samples' label."),
    n_samples=(INTEGER, "Samples with that label."),
    share_positive=(NUMBER, "Share of them that are called a case."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    is_uncalibrated=_UNCALIBRATED,
)
result(
    "significance_tests",
    "One row per panel and test against chance or against another panel.",
    latest_by="panel, cohort, test, classifier, size, other",
    test_id=(INTEGER, "The test's number within its run."),
    panel=PANEL,
    cohort=_COHORT,
    test=(TEXT, "permutation, random_pools, random_signatures or delong."),
    classifier=_CLASSIFIER,
    size=(INTEGER, "The number of features in each random pool or signature."),
    other=(TEXT, "The pool that was tested or drawn from, or the panel that was compared."),
    statistic=(TEXT, "auc, errors, or for delong the difference of AUCs."),
    observed=(NUMBER, "The statistic of the real labels, pool or panel."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    n_draws=(INTEGER, "Number of shuffles, random pools or random signatures."),
    n_samples=(INTEGER, "Samples that were predicted."),
    p_value=(NUMBER, "The share of draws that do as well, or DeLong's two-sided p."),
    is_optimistic=_OPTIMISTIC,
)
draw = Parent(
    "significance_tests", carried="panel, cohort, test, classifier, size, statistic", keys=("test_id",)
).detail
draw(
    "random_draws",
    "One row per test, random draw and seed of the classifier.",
    draw=(INTEGER, "The shuffle, pool or signature, from 1."),
    repeat=(INTEGER, "Which seed of a classifier with a random part, from 0."),
    value=(NUMBER, "The test's statistic."),
    feature_ids=(TEXTS, "A random signature's members."),
)
