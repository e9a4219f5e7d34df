select
    name,
    gene_symbol
from {{ source('raw', 'resolved_names') }}
where kind = 'any' and gene_symbol is not null
