with markers as (
    select * from {{ source('results', 'model_markers') }}
),

gene_sets as (
    select
        cohort,
        feature_id,
        list(gene_symbol) as genes
    from {{ ref('cohort_genes') }}
    group by cohort, feature_id
),

features as (
    select
        features.cohort,
        features.dataset,
        features.feature_id,
        features.feature_position,
        coalesce(gene_sets.genes, []) as genes
    from {{ ref('cohort_features') }} as features
    left join gene_sets on features.cohort = gene_sets.cohort and features.feature_id = gene_sets.feature_id
    where features.exclusion_reason is null
)

-- The same id comes first, then features of the marker's genes alone, then any that measure one of them.
select
    markers.run_id,
    markers.position,
    features.cohort,
    features.dataset,
    features.feature_position,
    case
        when markers.feature_id = features.feature_id then 1
        when list_has_all(markers.genes, features.genes) then 2
        else 3
    end as preference
from markers
inner join features
    on
        list_has_any(markers.genes, features.genes)
        or (markers.feature_id = features.feature_id and least(len(markers.genes), len(features.genes)) = 0)
qualify preference = min(preference) over (partition by markers.run_id, markers.position, features.cohort)
