"""The file's format, and the table in which a file records which declarations it follows."""

from panelhouse.schema.declaration import INTEGER, TEXT, TEXTS, Earlier, table

FORMAT_VERSION = 2

_VIEWS_OF_FORMAT_1 = """
    measurements sample_attributes feature_genes ph_raw.gene_name_uses gene_resolutions datasets ph_raw.input_versions
    runs run_inputs estimates metrics predictions roc_points calibration_points decision_curves operating_points
    feature_matches other_diagnoses significance_tests random_draws audits findings sample_matches similar_samples
    banded_markers marker_correlations differential_statistics models model_markers model_slopes model_support_vectors
    model_predictions panels panel_members panel_choosers feature_scores set_aside_features selection_steps
    selection_ties selection_frequencies abk_solutions abk_optima cut_points conflicts core_cliques core_edges studies
    study_members published_figures
"""

table(
    "ph_raw.warehouse_format",
    "One row: the format of this file.",
    version=(INTEGER, "Format version. A release refuses files of a later format, and upgrades earlier ones."),
    created_by=(TEXT, "The panelhouse release that created the file."),
    declarations=(TEXT, "SHA-256 of the declared tables and views that the file has."),
    views=(TEXTS, "The views that panelhouse made, and replaces at an upgrade.", Earlier(_VIEWS_OF_FORMAT_1.split())),
)
