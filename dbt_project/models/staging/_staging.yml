models:
  - name: stg_cohorts
    description: One row per cohort, with its definition and current version.
    data_tests:
      - unique_key: {arguments: {columns: [cohort]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}
      - {name: dataset, description: '{{ doc("dataset") }}'}
      - name: label_key
        description: The attribute that gives the label.
      - name: age_key
        description: The attribute that gives the age.
      - name: sex_key
        description: The attribute that gives the sex.
      - name: covariate_keys
        description: Further attributes to correct for.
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

  - name: stg_cohort_rules
    description: One row per cohort and pattern, with white space tidied as it is in attributes.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, purpose, key, pattern]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - name: purpose
        description: case, control, where or stratum.
      - {name: key, description: '{{ doc("key") }}'}
      - name: pattern
        description: A value or a glob.
      - name: stratum
        description: For a stratum rule, the name that matching values get.
