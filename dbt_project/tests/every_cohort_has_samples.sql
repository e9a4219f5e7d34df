select cohort
from {{ ref('cohort_summaries') }}
where n_included = 0
