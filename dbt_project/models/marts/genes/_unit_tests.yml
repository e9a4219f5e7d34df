unit_tests:
  - name: a_pool_adds_first_neighbours_and_keeps_each_source
    model: pool_genes
    given:
      - input: ref('stg_pool_definitions')
        format: sql
        rows: from (values ('p', 'gwas', 'ppi'), ('p', 'curated', null)) as given (pool, gene_list, network)
      - input: ref('int_list_genes')
        format: sql
        rows: from (values ('gwas', 'CLU'), ('curated', 'APP')) as given (gene_list, gene_symbol)
      - input: ref('network_edges')
        rows: [{network: ppi, gene_a: APP, gene_b: CLU}, {network: ppi, gene_a: APP, gene_b: BACE1}]
    expect:
      rows:
        - {gene_symbol: CLU, source: gwas}
        - {gene_symbol: APP, source: curated}
        - {gene_symbol: APP, source: neighbour of gwas in ppi}

  - name: an_edge_is_one_pair_of_different_genes_with_its_best_score
    model: network_edges
    given:
      - input: ref('stg_gene_names')
        format: sql
        rows: from (values ('APOJ', 'CLU'), ('CLU', 'CLU'), ('APP', 'APP')) as given (name, gene_symbol)
      - input: ref('stg_network_names')
        format: sql
        rows: >-
          from (values ('n', 'APOJ', 'APP', 4), ('n', 'APP', 'CLU', 9), ('n', 'APOJ', 'CLU', 1))
          as given (network, name_a, name_b, score)
    expect:
      rows: [{gene_a: APP, gene_b: CLU, score: 9}]
