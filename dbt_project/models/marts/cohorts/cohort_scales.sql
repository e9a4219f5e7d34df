select
    cohort,
    scale,
    requested_scale,
    share_floored,
    cohort_version
from {{ ref('int_cohort_scales') }}
