select
    panel,
    test_set,
    classifier,
    errors,
    is_optimistic or count(*) over (partition by panel, test_set) > 1 as is_optimistic,
    is_stale
from {{ ref('classifier_errors') }}
qualify errors = min(errors) over (partition by panel, test_set)
