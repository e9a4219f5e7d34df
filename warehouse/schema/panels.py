"""Panels, and the record of how each was found."""

from panelhouse.schema.declaration import (
    CI_HIGH,
    CI_LOW,
    FEATURE,
    FLAG,
    GENE,
    INTEGER,
    NETWORK,
    NUMBER,
    PANEL,
    SAMPLE,
    TEXT,
    TEXTS,
    Earlier,
    Parent,
    result,
)

_STEP = INTEGER, "The round of the search, from 1."

result(
    "panels",
    "One row per panel.",
    latest_by="panel",
    panel=PANEL,
    cohort=(TEXT, "The cohort whose features the members are, and on which the panel's model is trained."),
    method=(TEXT, "The method's name if selected; given if entered; core or drop if derived."),
    pooled_with=(TEXTS, "Further cohorts that selection and training use."),
    pool=(TEXT, "The pool that limited the candidates, if any."),
    parent=(TEXT, "The panel that this one was derived from, if any."),
    classifier=(TEXT, "The classifier that validates it by default."),
    model_settings=(TEXT, "For auto, the shrinkage and calibration that the search found for its model, as JSON."),
    adjusts_batches=(FLAG, "Whether batches are regressed out along with the covariates."),
    stability_index=(
        NUMBER,
        "Nogueira's index over the nested folds: 1 if all chose alike, near 0 by chance.",
    ),
    checksum=(TEXT, "SHA-256 of the members, the training set-up and the samples that chose them."),
    added_steps=(TEXTS, "Steps from outside the package that its models are fitted with.", Earlier([])),
    threshold=(TEXT, "The rule for its models' threshold; null for the classifier's default."),
    method_description=(TEXT, "How the method selects, for the methods text."),
    path_measure=(TEXT, "What selection_steps.score is."),
    ranking_measure=(TEXT, "What feature_scores ranks the candidates by."),
)
detail = Parent("panels", carried="panel, cohort").detail

detail(
    "panel_members",
    "One row per panel and position in it.",
    position=(INTEGER, "Place in the panel, from 1."),
    feature_id=FEATURE,
    gene_symbol=(TEXT, "The genes that the feature measures, if known."),
)
detail(
    "panel_choosers",
    "One row per panel and sample that had a part in choosing it or an ancestor. Scores on them are optimistic.",
    chosen_on=(TEXT, "The cohort that the sample was in."),
    dataset=(TEXT, "That cohort's dataset."),
    sample_id=SAMPLE,
)
detail(
    "feature_scores",
    "One row per selection and candidate feature.",
    feature_id=FEATURE,
    loocv_accuracy=(NUMBER, "For svmfs and svmtfs, the SVM's leave-one-out accuracy on this feature alone."),
    weight=(NUMBER, "For auto, the feature's weight of evidence."),
    score=(NUMBER, "For any other method, its score of the feature; panels.ranking_measure says what it is."),
)
detail(
    "set_aside_features",
    "One row per selection and feature that its values kept from being a candidate.",
    feature_id=FEATURE,
    reason=(TEXT, "Constant, or missing in too many samples."),
)
detail(
    "selection_steps",
    "One row per selection and step of its search, with the step that ended it.",
    step=_STEP,
    feature_id=FEATURE,
    score=(NUMBER, "The search's own score with this feature added. It is optimistic."),
    hinge_loss=(NUMBER, "For the SVM methods, the hinge loss of the full fit, which breaks ties."),
    is_accepted=(FLAG, "Whether the feature is in the panel."),
    is_forced=(FLAG, "Whether the user forced it in."),
)
detail(
    "selection_ties",
    "One row per step of an SVM search and candidate that reached the step's best score.",
    step=_STEP,
    preference=(INTEGER, "1 for the one that was taken."),
    feature_id=FEATURE,
)
detail(
    "selection_frequencies",
    "One row per selection and feature that any nested fold chose.",
    feature_id=FEATURE,
    frequency=(NUMBER, "Share of the folds that chose it."),
)
detail(
    "size_curves",
    "One row per selection and size of panel, and one for a ridge regression on all features, over the nested folds.",
    size=(INTEGER, "The number of markers."),
    is_all_features=(FLAG, "Whether this is the ridge regression."),
    metric=(TEXT, "What the value measures."),
    value=(NUMBER, "The nested estimate at this size. The best of these is optimistic."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
)
detail(
    "abk_solutions",
    "One row per (alpha, beta)-k selection.",
    alpha=(INTEGER, "Each case differs from each control in at least this many members."),
    beta=(INTEGER, "Any two samples of one class agree in at least this many."),
    k=(INTEGER, "Number of members."),
    cover=(INTEGER, "Pairs covered, summed over the members."),
    is_optimal=(FLAG, "Whether every stage was proved."),
    gap=(NUMBER, "Relative gap of the first stage that was not proved, or 0."),
    has_all_optima=(FLAG, "Whether abk_optima is known to be complete."),
    summary=(TEXT, "The values with their bounds, in words."),
)
detail(
    "abk_optima",
    "One row per (alpha, beta)-k selection, tied optimum and feature in it.",
    optimum=(INTEGER, "1 for the panel itself; the others follow by falling cover."),
    cover=(INTEGER, "Pairs covered, summed over this optimum's features."),
    feature_id=FEATURE,
)
detail(
    "cut_points",
    "One row per (alpha, beta)-k selection, feature that survives discretisation, and cut.",
    feature_id=FEATURE,
    cut=(NUMBER, "The threshold, on the corrected scale."),
)
detail(
    "conflicts",
    "One row per (alpha, beta)-k selection and sample that equals one of the other class once discretised.",
    sample_id=SAMPLE,
)
detail(
    "core_cliques",
    "One row per literature core, maximum clique of its parent's genes, and gene in it.",
    clique=(INTEGER, "1 for the clique that became the panel; the others tie with it."),
    gene_symbol=GENE,
)
detail(
    "core_edges",
    "One row per literature core and network edge between two of its parent's genes.",
    network=NETWORK,
    gene_a=(TEXT, "The symbol that sorts first."),
    gene_b=(TEXT, "The other symbol."),
)
