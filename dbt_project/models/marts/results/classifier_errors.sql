with transfers as (
    select estimates.* from {{ ref('stg_estimates') }} as estimates
    inner join {{ ref('stg_panels') }} as panels on estimates.panel = panels.panel
    where
        estimates.protocol = 'transfer' and estimates.stratum is null
        and estimates.classifier not in ('covariates', 'combined')
        and not {{ is_of_earlier_panel('estimates', 'panels') }}
    qualify
        estimates.run_id
        = max(estimates.run_id) over (partition by estimates.panel, estimates.classifier, estimates.cohort)
),

totals as (
    select
        panel,
        classifier,
        cohort,
        sum(n_cases)::integer as n_cases,
        sum(n_controls)::integer as n_controls,
        sum(false_negatives) as case_errors,
        sum(false_positives) as control_errors,
        bool_or(is_optimistic) as is_optimistic,
        bool_or(is_uncalibrated) as is_uncalibrated,
        bool_or(is_stale) as is_stale
    from transfers
    group by grouping sets ((panel, classifier, cohort), (panel, classifier))
)

select
    panel,
    classifier,
    coalesce(cohort, '(all)') as test_set,
    n_cases,
    n_controls,
    case_errors,
    control_errors,
    case_errors + control_errors as errors,
    is_optimistic,
    is_uncalibrated,
    is_stale
from totals
