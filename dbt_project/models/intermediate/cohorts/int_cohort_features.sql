with unbuilt as (
    {{ cohorts_to_build() }}
),

-- Grouping every cell by a number is far quicker than by a version's text.
cohorts as (
    select
        *,
        row_number() over (order by cohort) as cohort_number
    from unbuilt
),

included as (
    select
        cohort_version,
        list(exclusion_code is null order by sample_position) as are_included
    from {{ ref('int_samples') }}
    group by cohort_version
    having bool_or(exclusion_code is null)
),

cells as (
    select
        cohorts.cohort_number,
        loaded.feature_position,
        unnest(loaded.measured) as measured,
        unnest(included.are_included) as is_included
    from {{ ref('stg_dataset_features') }} as loaded
    inner join cohorts on loaded.dataset = cohorts.dataset
    inner join included on cohorts.cohort_version = included.cohort_version
),

-- The unit is a property of the file, so all its samples count in the shape: cohorts of one dataset get one scale.
summaries as (
    select
        cohort_number,
        feature_position,
        {{ count_where('is_included and measured is not null') }} as n_values,
        {{ count_where('is_included and measured <= 0') }} as n_not_positive,
        {{ count_where('is_included and measured < 1') }} as n_below_one,
        {{ shape_of_feature() }} as shape
    from {{ finite_cells('cells') }}
    group by cohort_number, feature_position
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
    summaries.shape,
    cohorts.dataset,
    loaded.feature_position,
    cohorts.cohort_version
from cohorts
inner join summaries on cohorts.cohort_number = summaries.cohort_number
inner join {{ ref('stg_dataset_features') }} as loaded
    on cohorts.dataset = loaded.dataset and summaries.feature_position = loaded.feature_position
left join used on cohorts.cohort = used.cohort and lower(loaded.feature_id) = used.key
order by cohorts.cohort, loaded.feature_position
