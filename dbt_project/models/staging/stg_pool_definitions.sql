select
    pool,
    gene_list,
    network
from {{ source('raw', 'pool_definitions') }}
