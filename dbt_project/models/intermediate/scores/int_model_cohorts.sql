with gene_names as (
    select checksum from {{ ref('stg_input_versions') }}
    where kind = 'gene names'
)

-- Markers are matched by gene, so other gene names can give other scores.
select
    models.run_id,
    cohorts.cohort,
    cohorts.dataset,
    scales.scale,
    cohorts.requested_scale = 'auto' and cohorts.scale_rule = 'shape' as is_scale_detected,
    cohorts.cohort_version,
    sha256(models.run_id || ' ' || cohorts.cohort_version || gene_names.checksum) as scores_version
from {{ ref('stg_models') }} as models
cross join {{ ref('stg_cohorts') }} as cohorts
inner join {{ ref('int_cohort_scales') }} as scales on cohorts.cohort_version = scales.cohort_version
cross join gene_names
