select
    panel,
    classifier,
    run_id
from {{ source('results', 'panels') }}
