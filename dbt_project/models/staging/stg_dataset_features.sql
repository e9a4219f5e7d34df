select
    dataset,
    feature_id,
    feature_position,
    is_control,
    measured
from {{ source('raw', 'dataset_features') }}
