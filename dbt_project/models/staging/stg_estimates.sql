select
    panel,
    cohort,
    stratum,
    protocol,
    classifier,
    n_cases,
    n_controls,
    false_negatives,
    false_positives,
    is_optimistic,
    is_uncalibrated,
    is_stale,
    run_id
from {{ source('results', 'estimates') }}
