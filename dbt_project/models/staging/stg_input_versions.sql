select
    kind,
    name,
    checksum
from {{ source('raw', 'input_versions') }}
