with genes as (
    select
        cohort,
        feature_id,
        string_agg(gene_symbol, ', ' order by gene_symbol) as gene_symbol
    from {{ ref('cohort_genes') }}
    group by cohort, feature_id
)

select
    scores.panel,
    scores.cohort,
    rank() over (
        partition by scores.panel order by abs(coalesce(scores.loocv_accuracy, scores.weight, scores.score)) desc
    ) as place,
    scores.feature_id,
    genes.gene_symbol,
    scores.loocv_accuracy,
    scores.weight,
    true as is_optimistic,
    scores.is_stale,
    scores.score
from {{ ref('stg_feature_scores') }} as scores
left join genes on scores.cohort = genes.cohort and scores.feature_id = genes.feature_id
