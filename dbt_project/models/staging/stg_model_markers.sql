select
    position,
    feature_id,
    lowest,
    highest,
    floor,
    fill,
    centre,
    factor,
    weight,
    band_weight,
    run_id
from {{ source('results', 'model_markers') }}
