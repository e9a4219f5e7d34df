-- Genes are joined before the arrays are unnested, which keeps a query on one gene quick.
select
    arrays.cohort,
    unnest(arrays.sample_ids) as sample_id,
    arrays.feature_id,
    genes.gene_symbol,
    unnest(arrays.are_cases) as is_case,
    unnest(arrays.scaled) as value,
    {{ corrected('unnest(arrays.scaled)', 'arrays.slopes', 'unnest(arrays.designs)') }} as corrected_value
from {{ ref('int_feature_arrays') }} as arrays
inner join {{ ref('cohort_genes') }} as genes on arrays.cohort = genes.cohort and arrays.feature_id = genes.feature_id
