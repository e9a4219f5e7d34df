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
          - {cohort: c, sample_id: a, matches_case: true}
          - {cohort: c, sample_id: b, matches_case: true}
          - {cohort: c, sample_id: c, matches_case: true}
          - {cohort: c, sample_id: d, matches_case: true}
          - {cohort: c, sample_id: e, matches_case: true}
          - {cohort: c, sample_id: f, matches_case: true}
          - {cohort: c, sample_id: g, matches_case: true}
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
          - {cohort: c, purpose: case, key: group, pattern: alz*}
          - {cohort: c, purpose: control, key: group, pattern: "Normal [old]"}
          - {cohort: c, purpose: where, key: site, pattern: north}
          - {cohort: c, purpose: where, key: site, pattern: south}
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
