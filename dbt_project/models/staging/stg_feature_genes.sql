select
    dataset,
    feature_id,
    gene_symbol
from {{ source('loaded', 'feature_genes') }}
