with pools as (
    select
        pool,
        count(distinct gene_symbol) as n_genes
    from {{ ref('pool_genes') }}
    group by pool
)

select
    pools.pool,
    cohorts.cohort,
    pools.n_genes,
    count(distinct features.gene_symbol) as n_genes_measured,
    count(distinct features.feature_id) as n_features,
    count(distinct features.gene_symbol) / pools.n_genes as coverage
from pools
cross join {{ ref('stg_cohorts') }} as cohorts
left join {{ ref('pool_features') }} as features on pools.pool = features.pool and cohorts.cohort = features.cohort
group by pools.pool, cohorts.cohort, pools.n_genes
