with features as (
    select * from {{ ref('int_cohort_features') }}
),

fitted as (
    select * from {{ ref('int_fitted_features') }}
    where part = 0
)

select
    features.cohort,
    features.feature_id,
    case features.exclusion_code
        when 'array_control' then 'is a control feature of the array'
        when 'defines_cohort' then 'is used to define the cohort'
    end as exclusion_reason,
    fitted.floor,
    features.n_values,
    features.n_not_positive,
    features.n_below_one,
    features.dataset,
    features.feature_position,
    features.cohort_version,
    features.exclusion_code
from features
left join fitted
    on features.cohort_version = fitted.cohort_version and features.feature_position = fitted.feature_position
order by features.cohort, features.feature_position
