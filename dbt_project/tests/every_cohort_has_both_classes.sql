select cohort
from {{ ref('cohort_summaries') }}
where n_cases = 0 or n_controls = 0
