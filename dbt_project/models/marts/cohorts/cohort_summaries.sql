-- Built last: a row here says that every mart holds this version of the cohort.
with cohorts as (
    {{ cohorts_to_build(after=[ref('corrections'), ref('int_sample_designs')]) }}
),

sample_counts as (
    select
        cohort_version,
        count(*) filter (where exclusion_code is null and is_case) as n_cases,
        count(*) filter (where exclusion_code is null and not is_case) as n_controls,
        count(exclusion_code) as n_excluded,
        count(*) filter (where exclusion_code is null) as n_included
    from {{ ref('samples') }}
    group by cohort_version
),

feature_counts as (
    select
        cohort_version,
        count(*) as n_candidates
    from {{ ref('int_cohort_features') }}
    where exclusion_code is null
    group by cohort_version
)

select
    cohorts.cohort,
    cohorts.dataset,
    sample_counts.n_cases,
    sample_counts.n_controls,
    sample_counts.n_excluded,
    coalesce(feature_counts.n_candidates, 0) as n_candidates,
    scales.scale,
    cohorts.cohort_version,
    cohorts.outcome,
    sample_counts.n_included
from cohorts
inner join {{ ref('cohort_scales') }} as scales on cohorts.cohort_version = scales.cohort_version
inner join sample_counts on cohorts.cohort_version = sample_counts.cohort_version
left join feature_counts on cohorts.cohort_version = feature_counts.cohort_version
