select
    position,
    covariate,
    level,
    levels,
    mean,
    centre,
    slope,
    run_id
from {{ source('results', 'model_slopes') }}
