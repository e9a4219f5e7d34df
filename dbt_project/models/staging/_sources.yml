# Columns are described in the database itself, from where `dbt docs generate` reads them.
sources:
  - name: raw
    schema: ph_raw
    description: What was loaded and defined. Only panelhouse's commands write here.
    tables:
      - {name: dataset_samples, description: The samples of each dataset.}
      - {name: dataset_features, description: The features of each dataset with their values.}
      - {name: dataset_attributes, description: Sample attributes as the files have them.}
      - {name: cohort_definitions, description: The options given to define.}
      - {name: cohort_rules, description: The patterns given to define.}
      - {name: cohort_overrides, description: Attributes that the user corrected.}
      - {name: input_versions, description: The current checksum of everything that a run can depend on.}
      - {name: resolved_names, description: The HGNC symbol of each gene identifier.}
      - {name: gene_list_names, description: The names in each gene list.}
      - {name: network_names, description: The edges of each network.}
      - {name: pool_definitions, description: The lists and networks that feed each pool.}

  - name: loaded
    schema: main
    description: Views that answer straight after a load.
    tables:
      - {name: feature_genes, description: The genes that each feature measures.}

  - name: results
    schema: main
    description: The latest run of each result. Only panelhouse's commands write them, and dbt never touches them.
    tables:
      - {name: panels, description: Selected and entered panels.}
      - {name: panel_members, description: Their markers.}
      - {name: feature_scores, description: Each candidate's score by itself.}
      - {name: estimates, description: Each estimate with its confusion matrix.}
      - {name: metrics, description: Each estimate's metrics with intervals.}
      - {name: significance_tests, description: Tests against chance and against other panels.}
      - {name: random_draws, description: The draws behind those tests.}
      - {name: models, description: Locked models.}
      - {name: model_markers, description: Their parameters for each marker.}
      - {name: model_slopes, description: Their corrections.}
      - {name: model_support_vectors, description: The support vectors of those that are SVMs.}
      - {name: model_predictions, description: Their predictions of new files.}
