select
    draw,
    repeat,
    feature_ids,
    value,
    run_id,
    test_id
from {{ source('results', 'random_draws') }}
