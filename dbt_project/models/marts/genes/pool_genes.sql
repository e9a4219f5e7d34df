with seeds as (
    select
        definitions.pool,
        definitions.gene_list,
        definitions.network,
        genes.gene_symbol
    from {{ ref('stg_pool_definitions') }} as definitions
    inner join {{ ref('int_list_genes') }} as genes on definitions.gene_list = genes.gene_list
),

links as (
    select
        network,
        unnest([gene_a, gene_b]) as gene_symbol,
        unnest([gene_b, gene_a]) as neighbour
    from {{ ref('network_edges') }}
)

select
    pool,
    gene_symbol,
    gene_list as source
from seeds

union

select
    seeds.pool,
    links.neighbour as gene_symbol,
    'neighbour of ' || seeds.gene_list || ' in ' || seeds.network as source
from seeds
inner join links on seeds.network = links.network and seeds.gene_symbol = links.gene_symbol
