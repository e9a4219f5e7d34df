select distinct
    listed.gene_list,
    resolved.gene_symbol
from {{ source('raw', 'gene_list_names') }} as listed
inner join {{ source('raw', 'resolved_names') }} as resolved on listed.name = resolved.name and resolved.kind = 'any'
where resolved.gene_symbol is not null
