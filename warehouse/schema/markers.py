"""Markers tested one by one."""

from panelhouse.schema.declaration import COHORT, INTEGER, NUMBER, TEXT, TEXTS, Parent, result

_MARKER = TEXT, "A gene's symbol, the symbols of a feature of several genes, or else a feature's id."
_SE = NUMBER, "Its standard error."
_LOW = NUMBER, "Lower end of the 95% interval."
_HIGH = NUMBER, "Upper end of the 95% interval."

result(
    "meta_analyses",
    "One row per meta-analysis.",
    latest_by="meta",
    meta=(TEXT, "Name of the meta-analysis."),
    cohorts=(TEXTS, "The cohorts that it summarises."),
)
detail = Parent("meta_analyses", carried="meta").detail

detail(
    "meta_cohorts",
    "One row per meta-analysis and cohort.",
    cohort=COHORT,
    n_cases=(INTEGER, "Cases, counted by subject, without those that a larger cohort has."),
    n_controls=(INTEGER, "Controls, counted likewise."),
    adjusted_for=(TEXTS, "The covariates in its linear model, with the batch."),
)
detail(
    "meta_effects",
    "One row per meta-analysis, marker and cohort in which the marker has an effect size.",
    marker=_MARKER,
    cohort=COHORT,
    effect_size=(NUMBER, "Hedges' g: cases minus controls, adjusted, in residual standard deviations."),
    se=_SE,
    n_subjects=(INTEGER, "Cases and controls with a value, counted by subject."),
    feature_ids=(TEXTS, "The cohort's features that were averaged."),
)
detail(
    "meta_statistics",
    "One row per meta-analysis and marker that has an effect size in two or more cohorts.",
    marker=_MARKER,
    n_cohorts=(INTEGER, "The cohorts in which it has one."),
    effect_size=(NUMBER, "DerSimonian and Laird's random-effects mean of Hedges' g."),
    se=_SE,
    ci_low=_LOW,
    ci_high=_HIGH,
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
