models:
  - name: int_model_features
    description: One row per locked model, marker, cohort and feature of that cohort which stands for the marker.
    data_tests:
      - unique_key: {arguments: {columns: [run_id, position, cohort, feature_position]}}
    columns:
      - {name: run_id, description: The run that locked the model.}
      - {name: position, description: "The marker's place in the panel, from 1."}
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: dataset, description: '{{ doc("dataset") }}'}
      - {name: feature_position, description: '{{ doc("feature_position") }}'}
      - {name: preference, description: "1 for the same id, 2 for the marker's genes alone, 3 for others too."}

  - name: model_scores
    description: >-
      One row per locked model and sample of each cohort that has its markers, labelled or not, computed in SQL.
      Scores of training samples are no validation.
    config: {post_hook: "{{ create_score_samples() }}"}
    data_tests:
      - unique_key: {arguments: {columns: [run_id, cohort, sample_id]}}
    columns:
      - {name: panel, description: '{{ doc("panel") }}'}
      - {name: classifier, description: '{{ doc("classifier") }}'}
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: sample_id, description: '{{ doc("sample_id") }}'}
      - name: score
        description: Higher is more like a case; null if a marker has no value in any sample, or most are implausible.
      - {name: probability, description: "Of being a case, at the training share of cases; null for SVM and SMO."}
      - {name: predicted_case, description: The call.}
      - {name: missing_markers, description: Markers without a value. They take their training median.}
      - {name: missing_covariates, description: Covariates that are unknown. They take their training mean.}
      - {name: implausible_markers, description: Markers far outside the training range.}
      - {name: run_id, description: The run that locked the model.}
      - {name: is_stale, description: '{{ doc("is_stale") }}'}
