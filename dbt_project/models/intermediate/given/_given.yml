# The parts of score_samples, whose parameters panel_name and table_name they read. They follow what predict does
# with a file, and tests/warehouse/models/test_score_samples.py holds them to it.
# CTEs start with _ because DuckDB 1.x lets them hide the user's table, or one that it reads, of the same name.
models:
  - name: int_given_models
    description: One row per locked model of the panel.
  - name: int_given_cells
    description: One row per row of the table, with how its number is written.
  - name: int_given_features
    description: One row per model and cell of the assay, with the marker that it measures, if any.
  - name: int_given_readings
    description: The same cells, with the scale that the table is read on.
  - name: int_given_covariates
    description: One row per model, sample and covariate that the table has, read as in a cohort.
  - name: int_given_scaled
    description: One row per model, sample and marker that the table has, on the model's scale and normalised.
  - name: int_given_effects
    description: One row per model, sample and marker, with what the correction subtracts.
  - name: int_given_markers
    description: One row per model, sample and marker, after scale, floor and correction.
  - name: int_given_shifts
    description: >-
      One row per model, sample and marker, with why the sample gets no score, and whether the marker's level has moved
      or gaps shift the scores.
  - name: int_given_logarithms
    description: One row per model that the table fits far better with the logarithm left out or put in.
  - name: int_given_units
    description: One row per model, with the markers that are absent, implausible or have moved as one.
  - name: int_given_problems
    description: One row per model, with why it refuses the whole table, if it does.
