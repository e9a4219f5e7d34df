select
    dataset,
    sample_id,
    key,
    value
from {{ source('raw', 'dataset_attributes') }}
