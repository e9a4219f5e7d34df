models:
  - name: int_model_cohorts
    description: One row per locked model and built cohort.
    data_tests:
      - unique_key: {arguments: {columns: [run_id, cohort]}}
    columns:
      - {name: run_id, description: '{{ doc("run_id") }}'}
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: dataset, description: '{{ doc("dataset") }}'}
      - {name: scale, description: '{{ doc("scale") }}'}
      - {name: is_scale_detected, description: Whether the values' shape settled the scale.}
      - {name: cohort_version, description: '{{ doc("cohort_version") }}'}
      - {name: scores_version, description: '{{ doc("scores_version") }}'}

  - name: int_model_scores
    description: One row per locked model and cohort, with what the model makes of its samples.
    config:
      materialized: incremental
      post_hook: >-
        delete from {{ this }}
        where scores_version not in (select scores_version from {{ ref('int_model_cohorts') }})
    columns:
      - {name: scores_version, description: '{{ doc("scores_version") }}'}
      - {name: samples, description: The columns of model_scores for each sample; empty if the cohort lacks a marker.}

  - name: int_model_limits
    description: One row per locked model, with what score_samples reads and judges a table by.
    config: {materialized: incremental}
    columns:
      - {name: run_id, description: '{{ doc("run_id") }}'}
      - {name: n_features, description: Features of the assay that it was trained on.}
      - {name: largest, description: That assay's top value on the model's scale.}
      - {name: value_kind, description: What that assay's values looked like.}
      - {name: other_kind_features, description: The features that a table needs to be judged by its own values.}
      - {name: reference, description: The profile that samples are normalised to.}
      - {name: n_needed, description: The features that a sample must share with it.}
      - {name: free_tilt, description: "How far a slope on the reference may differ from 1; null for any."}
      - {name: calls_when_shifted, description: "Whether it is of format 1, and so never withholds calls."}
      - {name: prior, description: "Half a read per million, for size factors; else 0."}
      - {name: training_levels, description: Each marker in the training samples.}
      - {name: gap_pulls, description: What a gap in each marker adds to the markers' weighted sum.}
      - {name: gap_levels, description: "What gaps added to that sum in training, as if it were a marker."}
      - {name: covariates, description: "Each covariate, with the keys that may name it and its plausible range."}
      - {name: gap_pattern, description: How tables write a missing number.}
      - {name: below_pattern, description: How they write a value below detection.}
      - {name: counter_pattern, description: The names that count the reads that met no gene.}
      - {name: fact_pattern, description: The names that are clinical facts and no features.}
