models:
  - name: int_list_genes
    description: One row per gene list and gene that a name in it resolves to.
    config: {materialized: ephemeral}
