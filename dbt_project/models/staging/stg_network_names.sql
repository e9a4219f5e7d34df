select
    network,
    name_a,
    name_b,
    score
from {{ source('raw', 'network_names') }}
