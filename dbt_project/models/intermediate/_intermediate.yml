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
    data_tests:
      - unique_key: {arguments: {columns: [cohort, sample_id, key]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: key, description: '{{ doc("key") }}'}
      - name: value
        description: The value with white space tidied; null if empty.

  - name: int_sample_labels
    description: One row per cohort and sample, with the patterns that it matches.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, sample_id]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: label, description: '{{ doc("label") }}'}
      - name: matches_case
        description: Whether the label matches a case pattern.
      - name: matches_control
        description: Whether the label matches a control pattern.
      - name: failed_filter
        description: The key of a filter that the sample does not pass.
      - name: mapped_stratum
        description: The name that a stratum rule gives the sample.

  - name: int_sample_ages
    description: One row per sample of a cohort that has ages, read as people write them.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, sample_id]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: age, description: '{{ doc("age") }}'}
      - name: age_problem
        description: Why a written age was not taken.

  - name: int_sample_facts
    description: One row per cohort and sample, with everything that its attributes say.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, sample_id]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: label, description: '{{ doc("label") }}'}
      - name: matches_case
        description: Whether the label matches a case pattern.
      - name: matches_control
        description: Whether the label matches a control pattern.
      - name: failed_filter
        description: The key of a filter that the sample does not pass.
      - name: is_labelled
        description: Whether the sample passes the filters and is in exactly one class.
      - {name: age, description: '{{ doc("age") }}'}
      - name: age_problem
        description: Why a written age was not taken.
      - {name: sex, description: '{{ doc("sex") }}'}
      - name: sex_problem
        description: Why a written sex was not taken.
      - {name: subject, description: '{{ doc("subject") }}'}
      - {name: batch, description: '{{ doc("batch") }}'}
      - {name: stratum, description: '{{ doc("stratum") }}'}

  - name: int_scaled_values
    description: >-
      One row per cohort, included sample and feature. Its key follows from those of samples and cohort_features.
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - {name: is_case, description: '{{ doc("is_case") }}'}
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}
      - {name: feature_position, description: '{{ doc("feature_position") }}'}
      - {name: sample_position, description: '{{ doc("sample_position") }}'}
      - {name: value, description: '{{ doc("value") }}'}

  - name: int_correction_designs
    description: One row per cohort and included sample, with its covariates as numbers.
    config: {materialized: incremental, post_hook: "{{ drop_outdated_cohorts() }}"}
    data_tests:
      - unique_key: {arguments: {columns: [cohort, sample_position]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_position, description: '{{ doc("sample_position") }}'}
      - {name: terms, description: '{{ doc("terms") }}'}
      - name: design_row
        description: The sample's value of each term, less the reference value.
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}

  - name: int_list_genes
    description: One row per gene list and gene that a name in it resolves to.
    data_tests:
      - unique_key: {arguments: {columns: [gene_list, gene_symbol]}}
    columns:
      - name: gene_list
        description: Name of the gene list.
      - {name: gene_symbol, description: '{{ doc("gene_symbol") }}'}
