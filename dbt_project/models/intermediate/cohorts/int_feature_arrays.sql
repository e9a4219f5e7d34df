with included as (
    select
        cohort_version,
        list(sample_position order by sample_position) as sample_positions,
        list(sample_id order by sample_position) as sample_ids,
        list(is_case order by sample_position) as are_cases
    from {{ ref('int_samples') }}
    where exclusion_code is null
    group by cohort_version
)

-- An array that a step leaves as it is was not stored again.
select
    fitted.cohort,
    fitted.feature_id,
    included.sample_ids,
    included.are_cases,
    coalesce(fitted.scaled, list_select(loaded.measured, included.sample_positions)) as scaled,
    fitted.corrected
from {{ ref('int_fitted_features') }} as fitted
inner join included on fitted.cohort_version = included.cohort_version
inner join {{ ref('stg_dataset_features') }} as loaded
    on fitted.dataset = loaded.dataset and fitted.feature_id = loaded.feature_id
