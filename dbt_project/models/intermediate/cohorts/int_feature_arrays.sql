with parts as (
    select
        designs.cohort_version,
        designs.part,
        list(samples.sample_id order by samples.sample_position) as sample_ids,
        list(samples.is_case order by samples.sample_position) as are_cases,
        list(designs.design order by samples.sample_position) as designs
    from {{ ref('int_sample_designs') }} as designs
    inner join {{ ref('int_samples') }} as samples
        on designs.cohort_version = samples.cohort_version and designs.sample_id = samples.sample_id
    group by designs.cohort_version, designs.part
)

select
    fitted.cohort,
    fitted.feature_id,
    fitted.slopes,
    parts.sample_ids,
    parts.are_cases,
    parts.designs,
    fitted.scaled
from {{ ref('int_fitted_features') }} as fitted
inner join parts on fitted.cohort_version = parts.cohort_version and fitted.part = parts.part
