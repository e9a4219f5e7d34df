select
    cohorts.cohort,
    genes.feature_id,
    genes.gene_symbol
from {{ ref('stg_cohorts') }} as cohorts
inner join {{ ref('stg_feature_genes') }} as genes on cohorts.dataset = genes.dataset
