models:
  - name: cohort_genes
    description: One row per cohort, feature and gene that it measures.
    data_tests:
      - unique_key: {arguments: {columns: [cohort, feature_id, gene_symbol]}}
    columns:
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - {name: gene_symbol, description: '{{ doc("gene_symbol") }}'}

  - name: network_edges
    description: One row per network and pair of linked genes.
    data_tests:
      - unique_key: {arguments: {columns: [network, gene_a, gene_b]}}
    columns:
      - name: network
        description: Name of the network.
      - name: gene_a
        description: The symbol that sorts first.
      - name: gene_b
        description: The other symbol.
      - name: score
        description: The highest score that the file gives the pair, if any.

  - name: pool_genes
    description: One row per pool, gene and source of that gene.
    data_tests:
      - unique_key: {arguments: {columns: [pool, gene_symbol, source]}}
    columns:
      - {name: pool, description: '{{ doc("pool") }}'}
      - {name: gene_symbol, description: '{{ doc("gene_symbol") }}'}
      - name: source
        description: The gene list, or the list and network whose neighbour the gene is.

  - name: pool_features
    description: One row per pool, cohort, candidate feature and pool gene that it measures.
    data_tests:
      - unique_key: {arguments: {columns: [pool, cohort, feature_id, gene_symbol]}}
    columns:
      - {name: pool, description: '{{ doc("pool") }}'}
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - {name: feature_id, description: '{{ doc("feature_id") }}'}
      - name: gene_symbol
        description: '{{ doc("gene_symbol") }}'
        data_tests:
          - relationships: {arguments: {to: ref('pool_genes'), field: gene_symbol}}

  - name: pool_coverage
    description: One row per pool and cohort, with how much of the pool the cohort measures.
    data_tests:
      - unique_key: {arguments: {columns: [pool, cohort]}}
    columns:
      - {name: pool, description: '{{ doc("pool") }}'}
      - {name: cohort, description: '{{ doc("cohort") }}'}
      - name: n_genes
        description: Genes in the pool.
      - name: n_genes_measured
        description: Those that a candidate feature measures.
      - name: n_features
        description: Candidate features that measure one.
      - name: coverage
        description: Share of the genes that are measured.
