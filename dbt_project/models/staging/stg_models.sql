select
    panel,
    classifier,
    scale,
    kind,
    intercept,
    gamma,
    threshold,
    is_tie_a_case,
    is_log_odds,
    document,
    is_stale,
    run_id
from {{ source('results', 'models') }}
