with cohorts as (
    select * from {{ ref('stg_cohorts') }}
),

used as (
    select
        cohort,
        dataset,
        unnest([label_key, age_key, sex_key, subject_key, batch_key, stratum_key] || covariate_keys) as key
    from cohorts
    union
    select
        cohorts.cohort,
        cohorts.dataset,
        rules.key
    from cohorts
    inner join {{ ref('stg_cohort_rules') }} as rules on cohorts.cohort = rules.cohort
)

select
    used.cohort,
    used.dataset,
    used.key,
    min(features.feature_position) as feature_position
from used
left join {{ ref('stg_dataset_features') }} as features
    on used.dataset = features.dataset and used.key = lower(features.feature_id)
where used.key is not null
group by used.cohort, used.dataset, used.key
