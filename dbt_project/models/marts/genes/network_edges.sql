with resolved as (
    select * from {{ ref('stg_gene_names') }}
)

select
    edges.network,
    least(one.gene_symbol, other.gene_symbol) as gene_a,
    greatest(one.gene_symbol, other.gene_symbol) as gene_b,
    max(edges.score) as score
from {{ ref('stg_network_names') }} as edges
inner join resolved as one on edges.name_a = one.name
inner join resolved as other on edges.name_b = other.name
where one.gene_symbol != other.gene_symbol
group by edges.network, gene_a, gene_b
