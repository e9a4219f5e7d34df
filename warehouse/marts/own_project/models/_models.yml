models:
  - name: marker_means
    description: One row per panel and marker, with its mean in each class. An example to copy or delete.
    data_tests:
      - panelhouse.unique_key: {arguments: {columns: [panel, feature_id]}}
    columns:
      - {name: panel, description: Name of the panel.}
      - {name: feature_id, description: The marker.}
      - {name: case_mean, description: Mean corrected value of the cases.}
      - {name: control_mean, description: Mean corrected value of the controls.}
