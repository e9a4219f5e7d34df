select
    cohort,
    scale,
    requested_scale,
    share_floored,
    cohort_version,
    value_kind,
    normalise
from {{ ref('int_cohort_scales') }}
