select
    vector,
    dual_weight,
    position,
    value,
    run_id
from {{ source('results', 'model_support_vectors') }}
