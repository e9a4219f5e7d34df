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
