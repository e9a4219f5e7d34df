select
    gene_list,
    name
from {{ source('raw', 'gene_list_names') }}
