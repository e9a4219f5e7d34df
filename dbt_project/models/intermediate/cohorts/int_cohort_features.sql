with cohorts as (
    {{ cohorts_to_build() }}
),

included as (
    select
        cohort_version,
        list(sample_position) as sample_positions
    from {{ ref('int_samples') }}
    where exclusion_code is null
    group by cohort_version
),

cells as (
    select
        cohorts.cohort_version,
        loaded.feature_position,
        unnest(list_select(loaded.measured, included.sample_positions)) as measured
    from {{ ref('stg_dataset_features') }} as loaded
    inner join cohorts on loaded.dataset = cohorts.dataset
    inner join included on cohorts.cohort_version = included.cohort_version
),

summaries as (
    select
        cohort_version,
        feature_position,
        count(*) filter (where isfinite(measured)) as n_values,
        count(*) filter (where measured <= 0 and isfinite(measured)) as n_not_positive,
        count(*) filter (where measured < 1 and isfinite(measured)) as n_below_one
    from cells
    group by cohort_version, feature_position
),

used as (
    select * from {{ ref('int_cohort_keys') }}
)

select
    cohorts.cohort,
    loaded.feature_id,
    case
        when loaded.is_control then 'array_control'
        when used.key is not null then 'defines_cohort'
    end as exclusion_code,
    summaries.n_values,
    summaries.n_not_positive,
    summaries.n_below_one,
    cohorts.dataset,
    loaded.feature_position,
    cohorts.cohort_version
from cohorts
inner join summaries on cohorts.cohort_version = summaries.cohort_version
inner join {{ ref('stg_dataset_features') }} as loaded
    on cohorts.dataset = loaded.dataset and summaries.feature_position = loaded.feature_position
left join used on cohorts.cohort = used.cohort and lower(loaded.feature_id) = used.key
order by cohorts.cohort, loaded.feature_position
