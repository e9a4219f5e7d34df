select
    panel,
    cohort,
    classifier,
    test,
    size,
    other,
    n_samples,
    observed,
    is_optimistic,
    is_stale,
    run_id,
    test_id
from {{ source('results', 'significance_tests') }}
