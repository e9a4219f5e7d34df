with features as (
    select
        cohort_features.*,
        corrections.slopes,
        genes.gene_symbol
    from {{ ref('cohort_features') }} as cohort_features
    inner join {{ ref('corrections') }} as corrections
        on
            cohort_features.cohort_version = corrections.cohort_version
            and cohort_features.feature_position = corrections.feature_position
    inner join {{ ref('cohort_genes') }} as genes
        on cohort_features.cohort = genes.cohort and cohort_features.feature_id = genes.feature_id
)

{{ corrected_values('features', ['gene_symbol']) }}
