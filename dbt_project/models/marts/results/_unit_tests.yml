unit_tests:
  - name: each_protocol_gives_its_latest_corrected_estimate_and_strata_stay_apart
    model: panel_scores
    given:
      - input: ref('stg_panels')
        format: sql
        rows: select 'p' as panel, 'auto' as classifier, 1 as run_id
      - input: ref('stg_metrics')
        format: sql
        rows: >-
          select
            *, 'p' as panel, 'auc' as metric,
            false as is_optimistic, false as is_confounded, false as is_uncalibrated, false as is_stale
          from (values
            (1, 'train', null, 'nested', 'auto', true, 0.75::double),
            (1, 'train', null, 'nested', 'auto', false, 0.99),
            (1, 'train', 'north', 'transfer', 'auto', true, 0.5),
            (1, 'train', 'south', 'transfer', 'auto', true, 0.75),
            (2, 'train', null, 'kfold', 'auto', true, 0.99),
            (3, 'train', null, 'kfold', 'auto', true, 0.875),
            (4, 'train', null, 'kfold', 'SVM', true, 0.99),
            (4, 'train', 'north', 'loocv', 'auto', true, 0.99),
            (5, 'test', null, 'transfer', 'auto', true, 0.25)
          ) as given (run_id, cohort, stratum, protocol, classifier, is_corrected, value)
    expect:
      rows:
        - {cohort: train, nested: 0.75, kfold: 0.875, loocv: null, transfer: null, left_out: 0.625}
        - {cohort: test, nested: 0.75, kfold: null, loocv: null, transfer: 0.25, left_out: 0.625}

  - name: errors_are_those_of_the_latest_transfer_and_are_summed_over_cohorts
    model: classifier_errors
    given:
      - input: ref('stg_panels')
        format: sql
        rows: select 'p' as panel, 1 as run_id
      - input: ref('stg_estimates')
        format: sql
        rows: >-
          select
            *, 'p' as panel, 'J48' as classifier, null as stratum, 10 as n_cases, 10 as n_controls,
            false as is_optimistic, false as is_uncalibrated, false as is_stale
          from (values (2, 'a', 'transfer', 9, 9), (3, 'a', 'transfer', 1, 2), (3, 'b', 'transfer', 3, 4), (4, 'b', 'loocv', 9, 9))
          as given (run_id, cohort, protocol, false_negatives, false_positives)
    expect:
      rows:
        - {test_set: a, case_errors: 1, errors: 3}
        - {test_set: b, case_errors: 3, errors: 7}
        - {test_set: (all), case_errors: 4, errors: 10}
