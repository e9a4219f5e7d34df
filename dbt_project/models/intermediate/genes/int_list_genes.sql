select distinct
    listed.gene_list,
    resolved.gene_symbol
from {{ ref('stg_gene_list_names') }} as listed
inner join {{ ref('stg_gene_names') }} as resolved on listed.name = resolved.name
