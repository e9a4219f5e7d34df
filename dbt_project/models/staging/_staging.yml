# Staging models are ephemeral, which costs a build nothing. Those that Python reads are views.
models:
  - name: stg_cohorts
    description: One row per cohort, with its definition and current version.
    config: {materialized: view}
    data_tests:
      - unique_key: {arguments: {columns: [cohort]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}
      - {name: dataset, description: '{{ doc("dataset") }}'}
      - name: quantity
        description: What the dataset's format says its values are, if it says.
      - name: label_key
        description: The attribute that gives the label.
      - name: age_key
        description: The attribute that gives the age.
      - name: sex_key
        description: The attribute that gives the sex.
      - name: covariate_keys
        description: Further attributes to correct for.
      - name: scale_rule
        description: How auto finds the scale.
      - name: requested_normalise
        description: The normalisation that was asked for.
      - name: impute
        description: What fills gaps.
      - name: max_missing
        description: The share of gaps that a candidate may have.
      - name: is_adjusted
        description: Whether values are corrected for age and sex.
      - name: reference
        description: mean or zero, the covariates to which values are corrected.
      - name: subject_key
        description: The attribute that gives the subject.
      - name: batch_key
        description: The attribute that gives the batch.
      - name: stratum_key
        description: The attribute that gives the stratum.
      - name: requested_scale
        description: The scale that the definition asks for.
      - name: outcome
        description: The kind of the cohort's outcome.
      - name: time_key
        description: The attribute that gives the time.
      - name: horizon
        description: The time by which risks are given.

  - name: stg_cohort_rules
    description: One row per cohort and pattern, with white space tidied as it is in attributes.
    config: {materialized: view}
    data_tests:
      - unique_key: {arguments: {columns: [cohort, purpose, key, comparison, pattern]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - name: purpose
        description: case, control, class, number, time, where or stratum.
      - name: comparison
        description: How the value is set against the pattern.
      - {name: key, description: '{{ doc("key") }}'}
      - name: pattern
        description: A value or a glob.
      - name: stratum
        description: For a stratum or class rule, the name that matching values get.

  - name: stg_dataset_features
    description: One row per dataset and feature, with its values.
    config: {materialized: view}
    columns:
      - {name: dataset, description: '{{ doc("dataset") }}'}
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - {name: feature_position, description: '{{ doc("feature_position") }}'}
      - {name: is_control, description: Whether this is one of the array's control features.}
      - {name: measured, description: The values by sample position; minus infinity is below detection.}

  - name: stg_feature_genes
    description: One row per dataset, feature and gene that it measures.
    config: {materialized: view}
    columns:
      - {name: dataset, description: '{{ doc("dataset") }}'}
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - {name: gene_symbol, description: '{{ doc("gene_symbol") }}'}

  - name: stg_models
    description: One row per locked model.
    config: {materialized: view}
    columns:
      - {name: panel, description: '{{ doc("panel") }}'}
      - {name: classifier, description: '{{ doc("classifier") }}'}
      - {name: scale, description: '{{ doc("scale") }}'}
      - {name: kind, description: The form of the score.}
      - {name: intercept, description: The score's constant.}
      - {name: gamma, description: The radial kernel's factor.}
      - {name: threshold, description: A sample that scores above it is called a case.}
      - {name: is_tie_a_case, description: Whether one that scores exactly that is too.}
      - {name: is_log_odds, description: Whether the score is the log odds of being a case.}
      - {name: document, description: The whole model as JSON.}
      - {name: is_stale, description: '{{ doc("is_stale") }}'}
      - {name: run_id, description: '{{ doc("run_id") }}'}

  - name: stg_gene_names
    description: One row per name in a gene list or network and gene that it resolves to.
  - name: stg_input_versions
    description: One row per thing that a result can depend on, with its current checksum.
  - name: stg_dataset_samples
    description: One row per dataset and sample.
  - name: stg_dataset_attributes
    description: One row per dataset, sample and attribute.
  - name: stg_cohort_overrides
    description: One row per cohort, sample and attribute that the user corrected.
  - name: stg_gene_list_names
    description: One row per gene list and name in it.
  - name: stg_network_names
    description: One row per network and edge, by the names in its file.
  - name: stg_pool_definitions
    description: One row per pool and gene list that feeds it.
  - name: stg_panels
    description: One row per panel.
  - name: stg_feature_scores
    description: One row per selection and candidate feature.
  - name: stg_estimates
    description: One row per estimate.
  - name: stg_metrics
    description: One row per estimate and metric.
  - name: stg_significance_tests
    description: One row per test against chance or another panel.
  - name: stg_random_draws
    description: One row per test, draw and repeat.
  - name: stg_model_markers
    description: One row per locked model and marker.
  - name: stg_model_slopes
    description: One row per locked model, marker and term.
  - name: stg_model_support_vectors
    description: One row per locked SVM, support vector and marker.
