models:
  - name: panel_protocols
    description: One row per panel, protocol and other key of an estimate, with the metrics as columns.
    data_tests:
      - unique_key: {arguments: {columns: [run_id, estimate_id]}}
    columns:
      - {name: panel, description: '{{ doc("panel") }}'}
      - name: cohort
        description: The cohort that was predicted.
      - name: train_cohort
        description: The cohort that the model was trained on.
      - name: stratum
        description: The stratum that was predicted; null for the whole cohort.
      - name: protocol
        description: search, nested, loocv, holdout, kfold, transfer, transfer_aligned or next_cohort.
      - name: alignment
        description: For transfer_aligned, how the levels were aligned.
      - {name: classifier, description: '{{ doc("classifier") }}'}
      - name: is_corrected
        description: Whether values were corrected for covariates.
      - name: auc
        description: Area under the ROC curve.
      - name: accuracy
        description: Share of calls that are right.
      - name: sensitivity
        description: Share of cases that are called case.
      - name: specificity
        description: Share of controls that are called control.
      - name: ppv
        description: Share of case calls that are right.
      - name: npv
        description: Share of control calls that are right.
      - name: fdr
        description: Share of case calls that are wrong.
      - name: false_omission_rate
        description: Share of control calls that are wrong.
      - name: auc_low
        description: Lower end of the AUC's 95% interval.
      - name: auc_high
        description: Its upper end.
      - name: balanced_accuracy
        description: The mean of sensitivity and specificity.
      - name: accuracy_low
        description: Lower end of the accuracy's 95% interval.
      - name: accuracy_high
        description: Its upper end.
      - {name: is_optimistic, description: '{{ doc("is_optimistic") }}'}
      - {name: is_confounded, description: '{{ doc("is_confounded") }}'}
      - {name: is_uncalibrated, description: '{{ doc("is_uncalibrated") }}'}
      - {name: is_stale, description: '{{ doc("is_stale") }}'}
      - name: run_id
        description: The run that made the estimate.
      - name: estimate_id
        description: The estimate's number within its run.
      - {name: c_index, description: 'The concordance of a time to an event.'}
      - {name: hazard_ratio, description: 'Per standard deviation of the score.'}
      - {name: r2, description: 'R squared of a number, against the training mean.'}
      - {name: mae, description: 'Its mean absolute error.'}
      - {name: correlation, description: 'Of the predicted and the true number.'}

  - name: panel_scores
    description: One row per panel, predicted cohort and metric, with the scores of its selection beside those in that cohort.
    data_tests:
      - unique_key: {arguments: {columns: [panel, cohort, metric]}}
    columns:
      - name: panel
        description: '{{ doc("panel") }}'
        data_tests:
          - relationships: {arguments: {to: ref('stg_panels'), field: panel}}
      - name: cohort
        description: The cohort that was predicted.
      - name: metric
        description: auc, accuracy, balanced_accuracy, c_index or r2.
      - name: search
        description: The selector's own score. It is always optimistic.
      - name: nested
        description: The estimate of the whole selection, in the cohort that it was run on.
      - name: loocv
        description: The fixed panel, refitted leaving one out.
      - name: holdout
        description: The fixed panel, refitted on random splits.
      - name: transfer
        description: The frozen model.
      - name: transfer_aligned
        description: The frozen model after this cohort's levels were aligned.
      - name: is_refit_optimistic
        description: Whether loocv, holdout and kfold predict samples that chose the panel.
      - name: is_transfer_optimistic
        description: Whether the transfer does.
      - name: is_transfer_uncalibrated
        description: Whether the levels have shifted, so that the transfer's accuracy means nothing.
      - {name: is_confounded, description: '{{ doc("is_confounded") }}'}
      - {name: is_stale, description: '{{ doc("is_stale") }}'}
      - name: kfold
        description: The fixed panel, refitted in folds.
      - name: left_out
        description: The selection, run without each stratum or pooled cohort in turn and tested on it, as a mean.
      - name: left_out_strata
        description: The same for each stratum, as in left_out_strata['cortex'].
      - name: is_left_out_uncalibrated
        description: Whether the levels of any such stratum have shifted, so that its accuracy means nothing.
      - name: is_left_out_confounded
        description: Whether covariates alone explain most of the label in any such stratum.
      - name: next_cohort
        description: The random-effects mean of the frozen transfers to the left-out cohorts, or to those named together.

  - name: feature_rankings
    description: One row per selection and candidate feature, ranked by its score alone.
    data_tests:
      - unique_key: {arguments: {columns: [panel, feature_id]}}
    columns:
      - {name: panel, description: '{{ doc("panel") }}'}
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - name: place
        description: 1 for the best; ties share a place.
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - name: gene_symbol
        description: The genes that the feature measures.
      - name: loocv_accuracy
        description: For the SVM methods, the feature's leave-one-out accuracy.
      - name: weight
        description: For auto, the feature's weight of evidence.
      - name: score
        description: For any other method, its score of the feature.
      - {name: is_optimistic, description: '{{ doc("is_optimistic") }}'}
      - {name: is_stale, description: '{{ doc("is_stale") }}'}

  - name: classifier_errors
    description: One row per panel, classifier and test set of a transfer, with errors by class.
    data_tests:
      - unique_key: {arguments: {columns: [panel, classifier, test_set]}}
    columns:
      - {name: panel, description: '{{ doc("panel") }}'}
      - {name: classifier, description: '{{ doc("classifier") }}'}
      - {name: test_set, description: '{{ doc("test_set") }}'}
      - name: n_cases
        description: Cases in the test set.
      - name: n_controls
        description: Controls in the test set.
      - name: case_errors
        description: Cases that were called control.
      - name: control_errors
        description: Controls that were called case.
      - name: errors
        description: Wrong calls, as a mean over the seeds of a classifier with a random part.
      - {name: is_optimistic, description: '{{ doc("is_optimistic") }}'}
      - {name: is_uncalibrated, description: '{{ doc("is_uncalibrated") }}'}
      - {name: is_stale, description: '{{ doc("is_stale") }}'}

  - name: signature_errors
    description: >-
      One row per panel and test set, with its errors over the classifiers of Gomez Ravetti and Moscato.
    data_tests:
      - unique_key: {arguments: {columns: [panel, test_set]}}
    columns:
      - {name: panel, description: '{{ doc("panel") }}'}
      - {name: test_set, description: '{{ doc("test_set") }}'}
      - name: n_classifiers
        description: Classifiers that were run.
      - name: mean_errors
        description: Mean number of errors.
      - name: sd_errors
        description: Standard deviation of the errors between classifiers.
      - name: mean_case_errors
        description: Mean number of errors on cases.
      - name: sd_case_errors
        description: Standard deviation of the errors on cases between classifiers.
      - name: mean_control_errors
        description: Mean number of errors on controls.
      - name: sd_control_errors
        description: Standard deviation of the errors on controls between classifiers.
      - name: agreement
        description: Share of all calls that are right.
      - name: case_agreement
        description: The same among cases.
      - name: control_agreement
        description: The same among controls.
      - {name: is_optimistic, description: '{{ doc("is_optimistic") }}'}
      - {name: is_stale, description: '{{ doc("is_stale") }}'}

  - name: best_classifiers
    description: >-
      One row per panel, test set and classifier with the fewest errors. The best of several is optimistic.
    data_tests:
      - unique_key: {arguments: {columns: [panel, test_set, classifier]}}
    columns:
      - {name: panel, description: '{{ doc("panel") }}'}
      - {name: test_set, description: '{{ doc("test_set") }}'}
      - {name: classifier, description: '{{ doc("classifier") }}'}
      - name: errors
        description: Wrong calls, as a mean over the seeds of a classifier with a random part.
      - {name: is_optimistic, description: '{{ doc("is_optimistic") }}'}
      - {name: is_stale, description: '{{ doc("is_stale") }}'}

  - name: random_signatures
    description: One row per panel, baseline and random signature.
    data_tests:
      - unique_key: {arguments: {columns: [panel, cohort, classifier, size, pool, signature]}}
    columns:
      - {name: panel, description: '{{ doc("panel") }}'}
      - name: cohort
        description: The cohort that was predicted.
      - {name: classifier, description: '{{ doc("classifier") }}'}
      - name: size
        description: Features in each signature.
      - name: pool
        description: The pool that they were drawn from, if any.
      - name: signature
        description: The signature's number, from 1.
      - name: feature_ids
        description: Its members.
      - name: errors_by_seed
        description: Its wrong calls under each seed of the classifier.
      - name: errors
        description: Their mean.
      - name: accuracy
        description: Share of its calls that are right.
      - name: panel_errors
        description: The panel's own mean number of wrong calls.
      - {name: is_optimistic, description: '{{ doc("is_optimistic") }}'}
      - {name: is_stale, description: '{{ doc("is_stale") }}'}
