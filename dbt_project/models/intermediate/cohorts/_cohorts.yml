models:
  - name: int_cohort_keys
    description: One row per cohort and attribute that its definition uses.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, key]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: dataset, description: '{{ doc("dataset") }}'}
      - {name: key, description: '{{ doc("key") }}'}
      - name: feature_position
        description: The feature of that name, if the column was loaded as one.

  - name: int_cohort_attributes
    description: One row per cohort, sample and attribute in use, after overrides.
    config: {materialized: incremental, post_hook: "{{ drop_outdated_cohorts() }}"}
    data_tests:
      - unique_key: {arguments: {columns: [cohort, sample_id, key]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: key, description: '{{ doc("key") }}'}
      - name: value
        description: The value with white space tidied; null if empty.
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}

  - name: int_sample_labels
    description: One row per cohort and sample, with the patterns that it matches.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, sample_id]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: label, description: '{{ doc("label") }}'}
      - {name: matches_case, description: '{{ doc("matches_case") }}'}
      - {name: matches_control, description: '{{ doc("matches_control") }}'}
      - {name: failed_filter, description: '{{ doc("failed_filter") }}'}
      - name: mapped_stratum
        description: The name that a stratum rule gives the sample.
      - {name: classes, description: '{{ doc("classes") }}'}
      - {name: outcome_value, description: '{{ doc("outcome_value") }}'}
      - {name: written_time, description: '{{ doc("written_time") }}'}
      - {name: is_labelled, description: '{{ doc("is_labelled") }}'}

  - name: int_sample_ages
    description: One row per sample of a cohort that has ages, read as people write them.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, sample_id]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: age, description: '{{ doc("age") }}'}
      - {name: age_problem, description: '{{ doc("age_problem") }}'}

  - name: int_sample_facts
    description: One row per cohort and sample, with everything that its attributes say.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, sample_id]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: label, description: '{{ doc("label") }}'}
      - {name: matches_case, description: '{{ doc("matches_case") }}'}
      - {name: matches_control, description: '{{ doc("matches_control") }}'}
      - {name: failed_filter, description: '{{ doc("failed_filter") }}'}
      - {name: is_labelled, description: '{{ doc("is_labelled") }}'}
      - {name: age, description: '{{ doc("age") }}'}
      - {name: age_problem, description: '{{ doc("age_problem") }}'}
      - {name: sex, description: '{{ doc("sex") }}'}
      - name: sex_problem
        description: Why a written sex was not taken.
      - {name: subject, description: '{{ doc("subject") }}'}
      - {name: batch, description: '{{ doc("batch") }}'}
      - {name: stratum, description: '{{ doc("stratum") }}'}
      - {name: classes, description: '{{ doc("classes") }}'}
      - {name: outcome_value, description: '{{ doc("outcome_value") }}'}
      - {name: written_time, description: '{{ doc("written_time") }}'}
      - {name: time, description: '{{ doc("time") }}'}

  - name: int_sample_covariates
    description: One row per cohort, sample and covariate. Age and sex are here even if they are not corrected for.
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: covariate, description: '{{ doc("covariate") }}'}
      - {name: number, description: '{{ doc("number") }}'}
      - {name: level, description: '{{ doc("level") }}'}
      - {name: problem, description: '{{ doc("problem") }}'}
      - {name: is_corrected_for, description: Whether the cohort is corrected for the covariate.}

  - name: int_samples
    description: One row per cohort and sample of its dataset, with its class or the code of its exclusion.
    config: {materialized: incremental, post_hook: "{{ drop_outdated_cohorts() }}"}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: label, description: '{{ doc("label") }}'}
      - {name: is_case, description: '{{ doc("is_case") }}'}
      - {name: age, description: '{{ doc("age") }}'}
      - {name: sex, description: '{{ doc("sex") }}'}
      - {name: subject, description: '{{ doc("subject") }}'}
      - {name: batch, description: '{{ doc("batch") }}'}
      - {name: stratum, description: '{{ doc("stratum") }}'}
      - {name: exclusion_code, description: '{{ doc("sample_exclusion_code") }}'}
      - {name: failed_filter, description: '{{ doc("failed_filter") }}'}
      - {name: covariate_problems, description: The covariates that are missing or cannot be read.}
      - {name: sample_position, description: '{{ doc("sample_position") }}'}
      - {name: value_sum, description: '{{ doc("value_sum") }}'}
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}
      - {name: time, description: '{{ doc("time") }}'}
      - {name: outcome_value, description: '{{ doc("outcome_value") }}'}
      - name: class_name
        description: The class, if there are several.
      - name: outcome
        description: The kind of the cohort's outcome.
      - name: covariates
        description: The sample's rows of int_sample_covariates.

  - name: int_cohort_features
    description: One row per cohort and feature, with the counts that its scale is judged by.
    config: {materialized: incremental, post_hook: "{{ drop_outdated_cohorts() }}"}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - {name: exclusion_code, description: '{{ doc("feature_exclusion_code") }}'}
      - {name: n_values, description: '{{ doc("n_values") }}'}
      - {name: n_not_positive, description: '{{ doc("n_not_positive") }}'}
      - {name: n_below_one, description: '{{ doc("n_below_one") }}'}
      - {name: shape, description: "Counts and moments of the feature's values in all samples, included or not."}
      - {name: dataset, description: '{{ doc("dataset") }}'}
      - {name: feature_position, description: '{{ doc("feature_position") }}'}
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}

  - name: int_cohort_scales
    description: One row per cohort, with the scale that was asked for or that its values suggest.
    config: {materialized: incremental, post_hook: "{{ drop_outdated_cohorts() }}"}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: scale, description: '{{ doc("scale") }}'}
      - {name: requested_scale, description: '{{ doc("requested_scale") }}'}
      - {name: share_floored, description: '{{ doc("share_floored") }}'}
      - {name: value_kind, description: '{{ doc("value_kind") }}'}
      - {name: normalise, description: '{{ doc("normalise") }}'}
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}

  - name: int_sample_designs
    description: One row per cohort and included sample, with its covariates as the correction takes them.
    config: {materialized: incremental, post_hook: "{{ drop_outdated_cohorts() }}"}
    columns:
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: part, description: '{{ doc("part") }}'}
      - {name: design, description: One number for each term of the correction.}
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}

  - name: int_fitted_features
    description: >-
      One row per cohort, feature and part of the included samples, after the pipeline's steps were fitted on them all.
    config: {materialized: incremental, post_hook: "{{ drop_outdated_cohorts() }}"}
    data_tests:
      - unique_key: {arguments: {columns: [cohort, feature_id, part]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - {name: feature_position, description: '{{ doc("feature_position") }}'}
      - {name: floor, description: '{{ doc("floor") }}'}
      - {name: terms, description: '{{ doc("terms") }}'}
      - {name: intercept, description: '{{ doc("intercept") }}'}
      - {name: slopes, description: '{{ doc("slopes") }}'}
      - {name: part, description: '{{ doc("part") }}'}
      - {name: scaled, description: Those samples' values before correction.}
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}

  - name: int_feature_arrays
    description: One row per cohort, feature and part of the included samples, with them and their values as lists.
    config: {materialized: ephemeral}
