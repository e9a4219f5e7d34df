models:
  - name: samples
    description: One row per cohort and sample of its dataset, with its class or why it is excluded.
    config: {materialized: incremental, post_hook: "{{ drop_outdated_cohorts() }}"}
    data_tests:
      - unique_key: {arguments: {columns: [cohort, sample_id]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - name: sample_id
        description: '{{ doc("sample_id") }}'
        data_tests:
          - not_null
      - {name: label, description: '{{ doc("label") }}'}
      - name: is_case
        description: True for a case, false for a control, null for any other sample.
      - {name: age, description: '{{ doc("age") }}'}
      - name: sex
        description: '{{ doc("sex") }}'
        data_tests:
          - accepted_values: {arguments: {values: [female, male]}}
      - {name: subject, description: '{{ doc("subject") }}'}
      - {name: batch, description: '{{ doc("batch") }}'}
      - {name: stratum, description: '{{ doc("stratum") }}'}
      - name: exclusion_reason
        description: Why analyses leave the sample out; null if it is included.
      - {name: sample_position, description: '{{ doc("sample_position") }}'}
      - name: value_sum
        description: Sum of the sample's values, its library size if they are read counts.
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}

  - name: sample_covariates
    description: One row per cohort, sample and covariate that the cohort is corrected for.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, sample_id, covariate]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - name: covariate
        description: age, sex, or the key of a further covariate.
      - name: number
        description: The value of a numeric covariate.
      - name: level
        description: The value of any other covariate, in lower case.
      - name: problem
        description: Why a written value was not taken.

  - name: cohort_features
    description: One row per cohort and feature, with whether it may be a marker.
    config: {materialized: incremental, post_hook: "{{ drop_outdated_cohorts() }}"}
    data_tests:
      - unique_key: {arguments: {columns: [cohort, feature_id]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - name: exclusion_reason
        description: Why the feature is never a candidate marker; null if it is one.
      - name: floor
        description: Half its smallest positive value, to which the log2 scale raises zeros and negatives.
      - name: n_values
        description: Included samples that have a value.
      - name: n_not_positive
        description: Those whose value is zero or negative.
      - name: n_below_one
        description: Those whose value is below one.
      - {name: dataset, description: '{{ doc("dataset") }}'}
      - {name: feature_position, description: '{{ doc("feature_position") }}'}
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}

  - name: cohort_scales
    description: One row per cohort, with the scale on which its values are analysed.
    config: {materialized: incremental, post_hook: "{{ drop_outdated_cohorts() }}"}
    data_tests:
      - unique_key: {arguments: {columns: [cohort]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - name: scale
        description: log2, floor-log2, counts (log2 counts per million) or none.
        data_tests:
          - accepted_values: {arguments: {values: [log2, floor-log2, counts, none]}}
      - name: requested_scale
        description: What the definition asked for, auto by default.
      - name: share_floored
        description: Share of the values that were raised to a floor.
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}

  - name: corrections
    description: >-
      One row per cohort and feature, with its robust regression on the covariates over all included samples.
      Estimates fit their own on training samples.
    config: {materialized: incremental, post_hook: "{{ drop_outdated_cohorts() }}"}
    data_tests:
      - unique_key: {arguments: {columns: [cohort, feature_id]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - {name: terms, description: '{{ doc("terms") }}'}
      - name: intercept
        description: The fitted value at the reference covariates; null if nothing is corrected.
      - name: slopes
        description: One coefficient for each term.
      - {name: feature_position, description: '{{ doc("feature_position") }}'}
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}

  - name: correction_coefficients
    description: One row per corrected cohort, feature and term.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, feature_id, term]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - name: term
        description: intercept, age, sex=male and so on.
      - name: coefficient
        description: The term's coefficient.

  - name: expression
    description: >-
      One row per cohort, included sample and feature. Its key follows from those of samples and corrections.
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - {name: is_case, description: '{{ doc("is_case") }}'}
      - {name: value, description: '{{ doc("value") }}'}
      - {name: corrected_value, description: '{{ doc("corrected_value") }}'}

  - name: gene_expression
    description: >-
      One row per cohort, included sample, feature and gene of that feature. Its key follows from those of samples
      and cohort_genes.
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - {name: gene_symbol, description: '{{ doc("gene_symbol") }}'}
      - {name: is_case, description: '{{ doc("is_case") }}'}
      - {name: value, description: '{{ doc("value") }}'}
      - {name: corrected_value, description: '{{ doc("corrected_value") }}'}

  - name: cohort_summaries
    description: One row per cohort whose marts are all built.
    config: {materialized: incremental, post_hook: "{{ drop_outdated_cohorts() }}"}
    data_tests:
      - unique_key: {arguments: {columns: [cohort]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: dataset, description: '{{ doc("dataset") }}'}
      - name: n_cases
        description: Included cases.
      - name: n_controls
        description: Included controls.
      - name: n_excluded
        description: Samples of the dataset that are left out.
      - name: n_candidates
        description: Features that may be markers.
      - name: scale
        description: log2, floor-log2, counts (log2 counts per million) or none.
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}
