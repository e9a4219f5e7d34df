unit_tests:
  - name: ages_are_read_as_people_write_them
    model: int_sample_ages
    given:
      - input: ref('stg_cohorts')
        rows: [{cohort: c, age_key: age}]
      - input: ref('int_cohort_attributes')
        rows:
          - {cohort: c, sample_id: a, key: age, value: 63 years}
          - {cohort: c, sample_id: b, key: age, value: ">90"}
          - {cohort: c, sample_id: c, key: age, value: "70,5"}
          - {cohort: c, sample_id: d, key: age, value: 24 months}
          - {cohort: c, sample_id: e, key: age, value: 85 days}
          - {cohort: c, sample_id: f, key: age, value: unk}
          - {cohort: c, sample_id: g, key: age, value: old}
      - input: ref('int_sample_labels')
        rows:
          - {cohort: c, sample_id: a, is_labelled: true}
          - {cohort: c, sample_id: b, is_labelled: true}
          - {cohort: c, sample_id: c, is_labelled: true}
          - {cohort: c, sample_id: d, is_labelled: true}
          - {cohort: c, sample_id: e, is_labelled: true}
          - {cohort: c, sample_id: f, is_labelled: true}
          - {cohort: c, sample_id: g, is_labelled: true}
    expect:
      rows:
        - {sample_id: a, age: 63, age_problem: null}
        - {sample_id: b, age: 90, age_problem: null}
        - {sample_id: c, age: 70.5, age_problem: null}
        - {sample_id: d, age: 2, age_problem: null}
        - {sample_id: e, age: null, age_problem: age '85 days' cannot be right among adults}
        - {sample_id: f, age: null, age_problem: null}
        - {sample_id: g, age: null, age_problem: age 'old' is not understood}

  - name: patterns_match_in_any_letter_case_and_filters_on_one_key_are_alternatives
    model: int_sample_labels
    given:
      - input: ref('stg_cohort_rules')
        rows:
          - {cohort: c, purpose: case, key: group, comparison: "=", pattern: alz*}
          - {cohort: c, purpose: control, key: group, comparison: "=", pattern: "Normal [old]"}
          - {cohort: c, purpose: where, key: site, comparison: "=", pattern: north}
          - {cohort: c, purpose: where, key: site, comparison: "=", pattern: south}
      - input: ref('int_cohort_attributes')
        rows:
          - {cohort: c, sample_id: a, key: group, value: ALZHEIMER}
          - {cohort: c, sample_id: a, key: site, value: South}
          - {cohort: c, sample_id: b, key: group, value: "normal [old]"}
          - {cohort: c, sample_id: b, key: site, value: east}
    expect:
      rows:
        - {sample_id: a, matches_case: true, matches_control: false, failed_filter: null}
        - {sample_id: b, matches_case: false, matches_control: true, failed_filter: site}

  - name: every_comparison_must_hold_and_a_gap_differs_from_any_pattern
    model: int_sample_labels
    given:
      - input: ref('stg_cohort_rules')
        rows:
          - {cohort: c, purpose: where, key: age, comparison: ">=", pattern: "9"}
          - {cohort: c, purpose: where, key: age, comparison: "<", pattern: "90"}
          - {cohort: c, purpose: where, key: note, comparison: "!=", pattern: fail*}
      - input: ref('int_cohort_attributes')
        rows:
          - {cohort: c, sample_id: a, key: age, value: 10 years}
          - {cohort: c, sample_id: a, key: note, value: null}
          - {cohort: c, sample_id: b, key: age, value: 90+}
          - {cohort: c, sample_id: c, key: age, value: null}
          - {cohort: c, sample_id: d, key: note, value: Failed}
    expect:
      rows:
        - {sample_id: a, failed_filter: null}
        - {sample_id: b, failed_filter: age}
        - {sample_id: c, failed_filter: age}
        - {sample_id: d, failed_filter: note}

  - name: an_override_comes_before_an_attribute_and_that_before_a_feature
    model: int_cohort_attributes
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('stg_cohorts')
        rows: [{cohort: c}]
      - input: ref('int_cohort_keys')
        rows: [{cohort: c, dataset: d, key: bmi, feature_position: 1}]
      - input: ref('stg_dataset_samples')
        format: sql
        rows: from (values ('d', 'a', 1), ('d', 'b', 2), ('d', 'c', 3)) as given (dataset, sample_id, sample_position)
      - input: ref('stg_dataset_features')
        format: sql
        rows: select 'd' as dataset, 1 as feature_position, [21, 22, 23]::double[] as measured
      - input: ref('stg_dataset_attributes')
        format: sql
        rows: from (values ('d', 'a', 'bmi', '31'), ('d', 'b', 'bmi', ' 32 ')) as given (dataset, sample_id, key, value)
      - input: ref('stg_cohort_overrides')
        format: sql
        rows: select 'c' as cohort, 'a' as sample_id, 'bmi' as key, '41' as value
    expect:
      rows: [{sample_id: a, value: "41"}, {sample_id: b, value: "32"}, {sample_id: c, value: "23"}]

  - name: sexes_are_read_as_people_write_them
    model: int_sample_facts
    given:
      - input: ref('stg_cohorts')
        rows: [{cohort: c, sex_key: gender}]
      - input: ref('int_cohort_attributes')
        rows:
          - {cohort: c, sample_id: a, key: gender, value: F}
          - {cohort: c, sample_id: b, key: gender, value: Man}
          - {cohort: c, sample_id: c, key: gender, value: n/a}
          - {cohort: c, sample_id: d, key: gender, value: male or female}
      - input: ref('int_sample_labels')
        rows:
          - {cohort: c, sample_id: a}
          - {cohort: c, sample_id: b}
          - {cohort: c, sample_id: c}
          - {cohort: c, sample_id: d}
      - input: ref('int_sample_ages')
        rows: []
    expect:
      rows:
        - {sample_id: a, sex: female, sex_problem: null}
        - {sample_id: b, sex: male, sex_problem: null}
        - {sample_id: c, sex: null, sex_problem: null}
        - {sample_id: d, sex: null, sex_problem: sex 'male or female' is not understood}

  - name: a_sample_gets_the_first_exclusion_that_applies
    model: int_samples
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('stg_cohorts')
        rows: [{cohort: c, dataset: d, cohort_version: v}]
      - input: ref('int_cohort_attributes')
        rows: [{cohort_version: v}]
      - input: ref('int_sample_facts')
        rows:
          - {cohort: c, sample_id: a, label: AD, is_labelled: false, failed_filter: site}
          - {cohort: c, sample_id: b, label: AD, is_labelled: false, matches_case: true, matches_control: true}
          - {cohort: c, sample_id: c, is_labelled: false}
          - {cohort: c, sample_id: d, label: PD, is_labelled: false}
          - {cohort: c, sample_id: e, label: AD, is_labelled: true, matches_case: true}
          - {cohort: c, sample_id: f, label: AD, is_labelled: true, matches_case: true}
          - {cohort: c, sample_id: g, label: HC, is_labelled: true, matches_case: false}
      - input: ref('int_sample_covariates')
        rows:
          - {cohort: c, sample_id: e, covariate: age, is_corrected_for: true}
          - {cohort: c, sample_id: f, covariate: age, is_corrected_for: true}
          - {cohort: c, sample_id: g, covariate: sex, is_corrected_for: false}
      - input: ref('stg_dataset_samples')
        format: sql
        rows: >-
          select 'd' as dataset, sample_id, 1 as sample_position, (sample_id > 'e')::integer as n_values, 0 as value_sum
          from unnest(['a', 'b', 'c', 'd', 'e', 'f', 'g']) as given (sample_id)
    expect:
      rows:
        - {sample_id: a, is_case: null, exclusion_code: filtered_out}
        - {sample_id: b, is_case: null, exclusion_code: both_classes}
        - {sample_id: c, is_case: null, exclusion_code: no_label}
        - {sample_id: d, is_case: null, exclusion_code: other_label}
        - {sample_id: e, is_case: true, exclusion_code: no_values}
        - {sample_id: f, is_case: true, exclusion_code: missing_covariate}
        - {sample_id: g, is_case: false, exclusion_code: null}
