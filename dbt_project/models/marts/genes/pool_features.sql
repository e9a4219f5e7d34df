select distinct
    pools.pool,
    genes.cohort,
    genes.feature_id,
    genes.gene_symbol
from {{ ref('pool_genes') }} as pools
inner join {{ ref('cohort_genes') }} as genes on pools.gene_symbol = genes.gene_symbol
inner join {{ ref('int_cohort_features') }} as features
    on genes.cohort = features.cohort and genes.feature_id = features.feature_id
where features.exclusion_code is null
