-- Built last: a row here says that every mart holds this version of the cohort.
-- depends_on: {{ ref('corrections') }}
with cohorts as (
    {{ cohorts_to_build() }}
),

sample_counts as (
    select
        cohort_version,
        count(*) filter (where exclusion_reason is null and is_case) as n_cases,
        count(*) filter (where exclusion_reason is null and not is_case) as n_controls,
        count(exclusion_reason) as n_excluded
    from {{ ref('samples') }}
    group by cohort_version
),

feature_counts as (
    select
        cohort_version,
        count(*) as n_candidates
    from {{ ref('cohort_features') }}
    where exclusion_reason is null
    group by cohort_version
)

select
    cohorts.cohort,
    cohorts.dataset,
    coalesce(sample_counts.n_cases, 0) as n_cases,
    coalesce(sample_counts.n_controls, 0) as n_controls,
    coalesce(sample_counts.n_excluded, 0) as n_excluded,
    coalesce(feature_counts.n_candidates, 0) as n_candidates,
    scales.scale,
    cohorts.cohort_version
from cohorts
inner join {{ ref('cohort_scales') }} as scales on cohorts.cohort_version = scales.cohort_version
left join sample_counts on cohorts.cohort_version = sample_counts.cohort_version
left join feature_counts on cohorts.cohort_version = feature_counts.cohort_version
