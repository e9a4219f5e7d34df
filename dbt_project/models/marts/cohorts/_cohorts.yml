models:
  - name: samples
    description: One row per cohort and sample of its dataset, with its class or why it is excluded.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, sample_id]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - name: sample_id
        description: '{{ doc("sample_id") }}'
        data_tests:
          - not_null
      - {name: label, description: '{{ doc("label") }}'}
      - {name: is_case, description: '{{ doc("is_case") }}'}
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
      - {name: value_sum, description: '{{ doc("value_sum") }}'}
      - name: cohort_version
        description: '{{ doc("cohort_version") }}'
        data_tests:
          - relationships: {arguments: {to: ref('stg_cohorts'), field: cohort_version}}
      - name: exclusion_code
        description: '{{ doc("sample_exclusion_code") }}'
        data_tests:
          - accepted_values:
              arguments:
                values: [filtered_out, both_classes, no_label, other_label, no_time, no_values, missing_covariate]
      - {name: time, description: 'The time of the event or of censoring, if that is the outcome.'}
      - {name: outcome_value, description: 'The number, if that is the outcome.'}
      - {name: class_name, description: 'The class, if there are three or more.'}

  - name: sample_covariates
    description: One row per cohort, sample and covariate that the cohort is corrected for.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, sample_id, covariate]}}
    columns:
      - name: cohort
        description: '{{ doc("cohort") }}'
        data_tests:
          - relationships: {arguments: {to: ref('samples'), field: cohort}}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: covariate, description: '{{ doc("covariate") }}'}
      - {name: number, description: '{{ doc("number") }}'}
      - {name: level, description: '{{ doc("level") }}'}
      - {name: problem, description: '{{ doc("problem") }}'}

  - name: cohort_features
    description: One row per cohort and feature, with whether it may be a marker.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, feature_id]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - name: exclusion_reason
        description: Why the feature is never a candidate marker; null if it is one.
      - {name: floor, description: '{{ doc("floor") }}'}
      - {name: n_values, description: '{{ doc("n_values") }}'}
      - {name: n_not_positive, description: '{{ doc("n_not_positive") }}'}
      - {name: n_below_one, description: '{{ doc("n_below_one") }}'}
      - {name: dataset, description: '{{ doc("dataset") }}'}
      - {name: feature_position, description: '{{ doc("feature_position") }}'}
      - name: cohort_version
        description: '{{ doc("cohort_version") }}'
        data_tests:
          - relationships: {arguments: {to: ref('samples'), field: cohort_version}}
      - name: exclusion_code
        description: '{{ doc("feature_exclusion_code") }}'
        data_tests:
          - accepted_values: {arguments: {values: [array_control, defines_cohort]}}

  - name: cohort_scales
    description: One row per cohort, with the scale on which its values are analysed.
    data_tests:
      - unique_key: {arguments: {columns: [cohort]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - name: scale
        description: '{{ doc("scale") }}'
        data_tests:
          - accepted_values: {arguments: {values: [log2, floor-log2, counts, none]}}
      - {name: requested_scale, description: '{{ doc("requested_scale") }}'}
      - {name: share_floored, description: '{{ doc("share_floored") }}'}
      - {name: value_kind, description: '{{ doc("value_kind") }}'}
      - {name: normalise, description: '{{ doc("normalise") }}'}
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
      - {name: intercept, description: '{{ doc("intercept") }}'}
      - {name: slopes, description: '{{ doc("slopes") }}'}
      - {name: feature_position, description: '{{ doc("feature_position") }}'}
      - name: cohort_version
        description: '{{ doc("cohort_version") }}'
        data_tests:
          - relationships: {arguments: {to: ref('cohort_scales'), field: cohort_version}}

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
        description: Included cases, or events.
      - name: n_controls
        description: Included controls, or censored samples.
      - name: n_excluded
        description: Samples of the dataset that are left out.
      - name: n_candidates
        description: Features that may be markers.
      - name: scale
        description: '{{ doc("scale") }}'
      - name: cohort_version
        description: '{{ doc("cohort_version") }}'
        data_tests:
          - relationships: {arguments: {to: ref('corrections'), field: cohort_version}}
      - {name: outcome, description: 'two classes, time to an event, a number or several classes.'}
      - {name: n_included, description: 'Samples that analyses use.'}
