models:
  - name: model_scores
    description: >-
      One row per locked model and sample of each cohort that has its markers, labelled or not.
      Scores of training samples are no validation.
    data_tests:
      - unique_key: {arguments: {columns: [run_id, cohort, sample_id]}}
    columns:
      - {name: panel, description: '{{ doc("panel") }}'}
      - {name: classifier, description: '{{ doc("classifier") }}'}
      - name: cohort
        description: '{{ doc("cohort") }}'
        data_tests:
          - relationships: {arguments: {to: ref('samples'), field: cohort}}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - name: score
        description: >-
          Higher is more like a case, or an earlier event; or the predicted number; or that of the class called. Null if
          the cohort has no value for a marker that needs one, or if the sample has no values or mostly implausible ones.
      - name: probability
        description: >-
          Of being a case, at the training share of cases; of an event by the horizon; or of the class called. Null for
          a number, SVM and SMO.
      - {name: predicted_case, description: 'The call, with two classes.'}
      - {name: missing_markers, description: Markers without a value. They are filled as in training.}
      - {name: missing_covariates, description: Covariates that are unknown. They take their training mean.}
      - {name: implausible_markers, description: Markers far outside the training range.}
      - name: run_id
        description: '{{ doc("run_id") }}'
        data_tests:
          - relationships: {arguments: {to: ref('stg_models'), field: run_id}}
      - {name: is_stale, description: '{{ doc("is_stale") }}'}
      - name: is_uncalibrated
        description: Levels have shifted since training, or gaps shift the scores, so the call and probability are withheld.
      - {name: predicted_group, description: 'The risk group for a time to an event, or the call among several classes.'}

  - name: score_samples
    description: >-
      A table macro, as in score_samples('panel', 'my_table'). One row per locked model of the panel and sample of a
      table of sample_id, name and value. It has the columns of model_scores but cohort and predicted_group, and
      problem, which says why a sample has no score.
    config:
      materialized: table_function
      parameters: [panel_name, table_name]
      persist_docs: {relation: false, columns: false}
