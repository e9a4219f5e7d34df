select
    panel,
    cohort,
    feature_id,
    loocv_accuracy,
    weight,
    score,
    is_stale
from {{ source('results', 'feature_scores') }}
