unit_tests:
  - name: a_pool_adds_first_neighbours_and_keeps_each_source
    model: pool_genes
    given:
      - input: source('raw', 'pool_definitions')
        rows: [{pool: p, gene_list: gwas, network: ppi}, {pool: p, gene_list: curated}]
      - input: ref('int_list_genes')
        rows: [{gene_list: gwas, gene_symbol: CLU}, {gene_list: curated, gene_symbol: APP}]
      - input: ref('network_edges')
        rows: [{network: ppi, gene_a: APP, gene_b: CLU}, {network: ppi, gene_a: APP, gene_b: BACE1}]
    expect:
      rows:
        - {gene_symbol: CLU, source: gwas}
        - {gene_symbol: APP, source: curated}
        - {gene_symbol: APP, source: neighbour of gwas in ppi}
