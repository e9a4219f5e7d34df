select
    dataset,
    sample_id,
    sample_position,
    n_values,
    value_sum
from {{ source('raw', 'dataset_samples') }}
