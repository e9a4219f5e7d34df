"""Markers tested one by one."""

from panelhouse.schema.declaration import (
    CI_HIGH,
    CI_LOW,
    COHORT,
    FDR,
    FEATURE,
    FLAG,
    GENE_LIST,
    INTEGER,
    NUMBER,
    OUTCOME,
    TEXT,
    TEXTS,
    Parent,
    result,
)

_MARKER = TEXT, "A gene's symbol, the symbols of a feature of several genes, or else a feature's id."
_SE = NUMBER, "Its standard error."

result(
    "differential_analyses",
    "One row per cohort whose features were tested. One that an audit of release 0.1.0 made has only its cohort.",
    latest_by="cohort",
    earlier_rows="""select run_id, cohort from ph_history.audits
        semi join ph_history.differential_statistics using (run_id)""",
    cohort=COHORT,
    adjusted_for=(TEXTS, "The covariates in the linear model, with the batch."),
    n_pairs=(INTEGER, "Subjects that give both classes."),
    correlation=(NUMBER, "The consensus correlation within them, where other subjects give one class."),
    has_trend=(FLAG, "Whether the prior variance follows the feature's level, as it does for counts."),
    outcome=OUTCOME,
)
detail = Parent("differential_analyses", carried="cohort").detail

detail(
    "differential_statistics",
    "One row per tested cohort and feature. The columns of cases and controls are for two classes.",
    feature_id=FEATURE,
    n_cases=(INTEGER, "Cases with a value, counted by subject. A constant feature has none."),
    n_controls=(INTEGER, "Controls with a value, counted by subject."),
    case_mean=(NUMBER, "Mean of the cases, not adjusted."),
    control_mean=(NUMBER, "Mean of the controls, not adjusted."),
    difference=(
        NUMBER,
        "Cases minus controls, adjusted: on a log2 scale, the log2 fold change. For a number, the feature's slope on "
        "it; for a time to an event, the log hazard ratio per standard deviation.",
    ),
    t=(NUMBER, "Moderated t statistic, or Wald's z for a time to an event."),
    auc=(NUMBER, "Above 0.5 where cases are higher; not adjusted."),
    p_value=(NUMBER, "Two-sided p value."),
    fdr=FDR,
    gene_symbol=(TEXT, "The feature's genes, if it has any."),
    se=(NUMBER, "The difference's moderated standard error."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
)
detail(
    "gene_list_enrichments",
    "One row per tested cohort that has genes below an FDR of 0.05, and gene list with a measured gene.",
    gene_list=GENE_LIST,
    n_measured=(INTEGER, "Its genes that were tested."),
    n_top=(INTEGER, "Those of them with a feature below that FDR."),
    n_expected=(NUMBER, "How many chance would give."),
    top_genes=(TEXTS, "Their symbols."),
    p_value=(NUMBER, "One-sided hypergeometric test, against all tested genes."),
    fdr=(NUMBER, "Benjamini and Hochberg's false discovery rate over the lists."),
)

result(
    "meta_analyses",
    "One row per meta-analysis.",
    latest_by="meta",
    meta=(TEXT, "Name of the meta-analysis."),
    cohorts=(TEXTS, "The cohorts that it summarises."),
    outcome=OUTCOME,
)
detail = Parent("meta_analyses", carried="meta").detail

detail(
    "meta_cohorts",
    "One row per meta-analysis and cohort.",
    cohort=COHORT,
    n_cases=(INTEGER, "Cases, counted by subject, without those that a larger cohort has."),
    n_controls=(INTEGER, "Controls, counted likewise."),
    adjusted_for=(TEXTS, "The covariates in its linear model, with the batch."),
    n_subjects=(INTEGER, "All that count. With a time to an event, the cases had it; a number has no cases."),
)
detail(
    "meta_effects",
    "One row per meta-analysis, marker and cohort in which the marker has an effect size.",
    marker=_MARKER,
    cohort=COHORT,
    effect_size=(
        NUMBER,
        "Hedges' g: cases minus controls, adjusted, in residual standard deviations. For a time to an event, the "
        "log hazard ratio per standard deviation; for a number, Fisher's z of the partial correlation.",
    ),
    se=_SE,
    n_subjects=(INTEGER, "Cases and controls with a value, counted by subject."),
    feature_ids=(TEXTS, "The cohort's features that were averaged."),
)
detail(
    "meta_statistics",
    "One row per meta-analysis and marker that has an effect size in two or more cohorts.",
    marker=_MARKER,
    n_cohorts=(INTEGER, "The cohorts in which it has one."),
    effect_size=(NUMBER, "DerSimonian and Laird's random-effects mean of the effect sizes."),
    se=_SE,
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    tau2=(NUMBER, "The variance of the true effect between cohorts."),
    i2=(NUMBER, "The fraction of the effects' scatter that sampling error does not explain."),
    q=(NUMBER, "Cochran's Q."),
    q_p_value=(NUMBER, "Its test of one true effect in all cohorts."),
    p_value=(NUMBER, "Two-sided p value of the mean effect."),
    fdr=(NUMBER, "Benjamini and Hochberg's false discovery rate over these markers."),
    loo_low=(NUMBER, "The least mean effect with one cohort left out."),
    loo_high=(NUMBER, "The greatest."),
    loo_p_value=(NUMBER, "The greatest p value with one cohort left out."),
)
