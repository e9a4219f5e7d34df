select cohort
from {{ ref('cohort_summaries') }}
where n_cases + n_controls = 0
