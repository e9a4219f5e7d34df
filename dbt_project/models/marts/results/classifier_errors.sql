with transfers as (
    select * from {{ source('results', 'estimates') }}
    where protocol = 'transfer' and stratum is null
    qualify run_id = max(run_id) over (partition by panel, classifier, cohort)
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
